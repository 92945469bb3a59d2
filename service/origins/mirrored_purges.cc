#include "service/origins/mirrored_purges.h"

#include <map>
#include <string>

#include "base/web_names.h"

namespace uptier {
namespace {

// Repeats the entries of their log. A URL's entry has no path, so that comes from their
// generations.
void RepeatEntries(const NamedOrigin& theirs, absl::Time now, uint64_t version, NamedOrigin& ours) {
  const std::vector<PurgeLog::Entry> entries = theirs.purge_log.After(ours.mirrored_serial);
  std::map<uint64_t, std::string> by_serial;
  for (const auto& [path, serial] : theirs.purges.urls) by_serial[serial] = path;
  // A path that was purged twice is listed only with its later serial.
  std::map<uint64_t, std::string> by_key;
  for (const PurgeLog::Entry& entry : entries) {
    if (by_serial.contains(entry.serial)) by_key[entry.key] = by_serial[entry.serial];
  }
  for (PurgeLog::Entry entry : entries) {
    const auto exact = by_serial.find(entry.serial);
    entry.version = version;
    ours.AddPurge(entry, exact != by_serial.end() ? exact->second : by_key[entry.key], now);
  }
}

void RepeatUrls(const NamedOrigin& theirs, absl::Time now, uint64_t version, NamedOrigin& ours) {
  for (const auto& [path, serial] : theirs.purges.urls) {
    // Before there were logs, a purge was copied with its generation.
    const auto known = ours.purges.urls.find(path);
    const bool copied = known != ours.purges.urls.end() && known->second == serial;
    if (serial > ours.mirrored_serial && !copied)
      ours.Purge({PurgeTarget::Kind::kUrl, ours.registration.hostname, path}, now, version);
  }
}

}  // namespace

void RepeatPurges(const NamedOrigin& theirs, absl::Time now, uint64_t version, NamedOrigin& ours) {
  const uint64_t newest = theirs.purges.newest();
  if (newest <= ours.mirrored_serial) return;
  if (theirs.purge_log.horizon() <= ours.mirrored_serial) {
    RepeatEntries(theirs, now, version, ours);
  } else if (theirs.purges.all <= ours.mirrored_serial &&
             !IsWildcard(theirs.registration.hostname)) {
    RepeatUrls(theirs, now, version, ours);
  } else {
    ours.PurgeSite(now);
  }
  ours.mirrored_serial = newest;
}

}  // namespace uptier
