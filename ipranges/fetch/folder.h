// The last good copy of each feed, on disk.
//
// The folder holds each vendor's file byte for byte, so that `--ranges` can read it and a mirror
// can serve it. Beside each is a hidden `.NAME.state`, in JSON, which is safe to delete.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "base/os/files.h"
#include "ipranges/feeds/feed.h"
#include "ipranges/fetch/download.h"
#include "ipranges/fetch/source.h"

namespace uptier {

// Times are the Unix epoch until the event has happened.
struct FeedState {
  absl::Time confirmed;  // When a server last gave us this copy, or said that it is current.
  std::string digest;    // Of the copy that `validators` belong to.
  std::string url;       // Where they came from, as PrintableUrl gives it.
  Validators validators;
  std::string last_error;  // Empty if the last refresh worked.
  absl::Time
      older_since;  // Since when the first URL has served an older version, and no mirror ours.
};

class FeedFolder {
 public:
  explicit FeedFolder(Path path) : path_(std::move(path)) {}

  Path FileOf(const FeedSource& source) const { return path_ / source.FileName(); }
  Path StateOf(const FeedSource& source) const { return path_ / ("." + source.vendor + ".state"); }

  // NotFound if there is no copy yet.
  absl::StatusOr<Feed> ReadCopy(const FeedSource& source, Warnings& warnings) const;
  absl::Status WriteCopy(const FeedSource& source, string_view bytes) const;

  // A missing or unreadable state is an empty one.
  FeedState ReadState(const FeedSource& source) const;
  absl::Status WriteState(const FeedSource& source, const FeedState& state) const;

 private:
  Path path_;
};

}  // namespace uptier
