// The API handlers for enrolment.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/enrolment.pb.h"

namespace uptier::api {

absl::Status InviteNode(const EnrolmentParts& parts, const Caller& caller,
                        const v1::InviteNodeRequest& request, v1::InviteNodeResponse& response);
absl::Status Join(const EnrolmentParts& parts, const Caller& caller, const v1::JoinRequest& request,
                  v1::JoinResponse& response);
absl::Status RenewCertificate(const EnrolmentParts& parts, const Caller& caller,
                              const v1::RenewCertificateRequest& request,
                              v1::RenewCertificateResponse& response);

}  // namespace uptier::api
