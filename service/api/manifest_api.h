// The API handlers for manifest.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/manifest.pb.h"

namespace uptier::api {

absl::Status ApplyManifest(const ManifestParts& parts, const Caller& caller,
                           const v1::ApplyManifestRequest& request,
                           v1::ApplyManifestResponse& response);
absl::Status ExportManifest(const ManifestParts& parts, const Caller& caller,
                            const v1::ExportManifestRequest& request,
                            v1::ExportManifestResponse& response);

}  // namespace uptier::api
