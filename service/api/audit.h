// Audits an API call that has no transaction of its own to be recorded in.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "service/api/caller.h"
#include "store/history.h"
#include "store/store.h"

namespace uptier::api {

// Adds an entry to the audit log, in a transaction of its own. Returns the store's error, if any.
inline absl::Status Audit(Store& store, absl::Time now, const Caller& caller,
                          const std::string& action, const std::string& detail) {
  return store.Write([&](Database& db) {
    return AddAudit(db, {.time = now, .actor = caller.actor, .action = action, .detail = detail});
  });
}

}  // namespace uptier::api
