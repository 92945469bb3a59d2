// What an object store's endpoint says about where its bucket is, and how to ask for it.

#pragma once

#include <optional>
#include <string>

#include "base/status.h"

namespace uptier {

struct BucketEndpoint {
  // "vendor:region". Empty where the name holds none, as with R2, Azure and the global endpoints.
  std::string region;
  // The bucket's name, if the endpoint's name begins with it.
  std::string bucket;
  // How a path must begin, such as "/BUCKET", if the endpoint's name does not give the bucket.
  std::string path_form;
  bool http_only = false;
};

// Returns what `name` says about its bucket, or nullopt unless it is an endpoint of S3, Oracle,
// GCS, Azure or R2. `name` must be in lower case.
std::optional<BucketEndpoint> RecogniseBucket(string_view name);

}  // namespace uptier
