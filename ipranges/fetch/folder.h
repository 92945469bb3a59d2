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

// What is known about the fetching of one feed. Each time is the Unix epoch until its event has
// happened.
struct FeedState {
  // When a server last sent this copy, or said that it is current.
  absl::Time confirmed;
  // The SHA-256 of the copy that `validators` belong to.
  std::string digest;
  // The PrintableUrl that `validators` came from.
  std::string url;
  Validators validators;
  std::string last_error;  // Empty if the last refresh worked.
  // Since when the first URL has served an older version, with no mirror serving ours.
  absl::Time older_since;
};

class FeedFolder {
 public:
  explicit FeedFolder(Path path) : path_(std::move(path)) {}

  Path FileOf(const FeedSource& source) const { return path_ / source.FileName(); }
  Path StateOf(const FeedSource& source) const { return path_ / ("." + source.vendor + ".state"); }

  // Returns the parsed copy, or NotFound if there is no copy yet.
  absl::StatusOr<Feed> ReadCopy(const FeedSource& source, Warnings& warnings) const;
  absl::Status WriteCopy(const FeedSource& source, string_view bytes) const;

  // Returns the feed's state, or an empty state if the file is missing or unreadable.
  FeedState ReadState(const FeedSource& source) const;
  absl::Status WriteState(const FeedSource& source, const FeedState& state) const;

 private:
  Path path_;
};

}  // namespace uptier
