// Writes the table's files, whose format layout.h describes.

#pragma once

#include <array>
#include <functional>
#include <string>
#include <system_error>

#include "edge/table/file_state.h"
#include "edge/table/layout.h"

namespace uptier::table {

// A table in memory, byte for byte as its file will be. Not thread-safe.
class TableImage {
 public:
  // Makes an empty table, with a new seed.
  TableImage();
  // Makes a table that goes on from `snapshot`, which must not be empty.
  explicit TableImage(const Snapshot& snapshot);

  // Returns the value of `key`, or an empty one. It lasts until the next change.
  string_view Find(string_view key) const { return Draft().Find(key); }

  // Sets the value of `key`. An empty value removes it.
  void Put(string_view key, string_view value);

  // Ends a commit, if anything has changed, and returns the whole file.
  string_view Commit();

  // Returns a table with only those of the current entries that `keep` is true for.
  TableImage Compacted(const std::function<bool(const Leaf&)>& keep) const;

  // Returns whether earlier commits take so much room that it is time to call Compacted.
  bool is_wasteful() const;

  uint64_t seed() const { return Load<FileHeader>(bytes_, 0).seed; }

 private:
  Snapshot Draft() const { return {bytes_, seed(), checksum_, root_}; }
  uint32_t Append(string_view bytes);
  uint32_t Insert(uint32_t reference, int depth, const KeyPath& path, const Leaf& entry);
  uint32_t AppendLeaf(const Leaf& entry);
  void Visit(uint32_t reference, int depth, const std::function<void(const Leaf&)>& visit) const;

  std::string bytes_;
  size_t committed_ = 0;  // The bytes after these may still be changed in place.
  uint64_t checksum_ = 0;
  uint32_t root_ = 0;
};

// The table's files in one folder. Not thread-safe.
class TableFiles {
 public:
  explicit TableFiles(const std::string& folder);
  TableFiles(const TableFiles&) = delete;
  TableFiles& operator=(const TableFiles&) = delete;
  ~TableFiles();

  // Makes both files hold `file`, which TableImage::Commit returned, and waits for the disk. It
  // appends what is new, unless a file holds another table or something else has changed it.
  // Readers see the commit before the wait.
  std::error_code Write(string_view file);

 private:
  struct File {
    std::string path;
    int descriptor = -1;
    uint64_t seed = 0;
    FileState written;
  };

  static std::error_code Replace(File& file, string_view bytes);

  std::array<File, kFileNames.size()> files_;
};

}  // namespace uptier::table
