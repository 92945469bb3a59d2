#include "edge/table/table_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

namespace uptier::table {
namespace {

std::error_code LastError() { return {errno, std::generic_category()}; }

std::error_code WriteAll(int descriptor, string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return LastError();
    bytes.remove_prefix(written);
  }
  return {};
}

}  // namespace

TableImage::TableImage() : committed_(sizeof(FileHeader)) {
  std::random_device random;
  FileHeader header = {.seed = uint64_t{random()} << 32 | random()};
  kFirstLine.copy(header.first_line.data(), header.first_line.size());
  bytes_.append(BytesOf(header)).append(BytesOf(CommitHeader()));
  checksum_ = header.seed;
}

TableImage::TableImage(const Snapshot& snapshot)
    : bytes_(snapshot.bytes),
      committed_(bytes_.size()),
      checksum_(snapshot.checksum),
      root_(snapshot.root) {}

uint32_t TableImage::Append(string_view bytes) {
  if (bytes_.size() == committed_) bytes_ += BytesOf(CommitHeader());
  bytes_ += bytes;
  return bytes_.size() - bytes.size();
}

uint32_t TableImage::AppendLeaf(const Leaf& entry) {
  const uint32_t offset = Append(BytesOf(std::array{static_cast<uint32_t>(entry.key.size()),
                                                    static_cast<uint32_t>(entry.value.size())}));
  bytes_.append(entry.key).append(entry.value);
  bytes_.append(-bytes_.size() % sizeof offset, '\0');
  return offset | kLeafBit;
}

// Returns the reference that takes the place of `reference`.
uint32_t TableImage::Insert(uint32_t reference, int depth, const KeyPath& path, const Leaf& entry) {
  if (reference == 0) return AppendLeaf(entry);
  Branch branch = {};
  if ((reference & kLeafBit) == 0) {
    branch = Load<Branch>(bytes_, reference);
  } else if (const string_view other = Draft().LeafAt(reference).key; other != entry.key) {
    branch[KeyPath(other, seed()).SlotAt(depth)] = reference;
  } else {
    return AppendLeaf(entry);
  }
  uint32_t& child = branch[path.SlotAt(depth)];
  child = Insert(child, depth + 1, path, entry);
  if ((reference & kLeafBit) != 0 || reference < committed_) return Append(BytesOf(branch));
  bytes_.replace(reference, sizeof branch, BytesOf(branch));
  return reference;
}

void TableImage::Put(string_view key, string_view value) {
  if (Find(key) != value) root_ = Insert(root_, 0, KeyPath(key, seed()), {key, value});
}

string_view TableImage::Commit() {
  if (bytes_.size() == committed_) return bytes_;
  CommitHeader header = {.end = static_cast<uint32_t>(bytes_.size()), .root = root_};
  bytes_.replace(committed_, sizeof header, BytesOf(header));
  checksum_ = Hash(string_view(bytes_).substr(committed_ + sizeof checksum_), checksum_);
  bytes_.replace(committed_, sizeof checksum_, BytesOf(checksum_));
  committed_ = bytes_.size();
  return bytes_;
}

void TableImage::Visit(uint32_t reference, int depth,
                       const std::function<void(const Leaf&)>& visit) const {
  if (reference == 0 || depth > kMostDepth) return;
  if ((reference & kLeafBit) != 0) return visit(Draft().LeafAt(reference));
  for (const uint32_t child : Load<Branch>(bytes_, reference)) Visit(child, depth + 1, visit);
}

TableImage TableImage::Compacted(const std::function<bool(const Leaf&)>& keep) const {
  TableImage compact;
  Visit(root_, 0, [&](const Leaf& entry) {
    if (!entry.value.empty() && keep(entry)) compact.Put(entry.key, entry.value);
  });
  return compact;
}

bool TableImage::is_wasteful() const {
  constexpr size_t kLeastWaste = size_t{4} << 20;
  const size_t first_commit = Load<CommitHeader>(bytes_, sizeof(FileHeader)).end;
  return first_commit != 0 && bytes_.size() > 2 * first_commit + kLeastWaste;
}

TableFiles::TableFiles(const std::string& folder) {
  for (size_t i = 0; i < files_.size(); ++i)
    files_[i].path = folder + "/" + std::string(kFileNames[i]);
}

TableFiles::~TableFiles() {
  for (const File& file : files_) {
    if (file.descriptor >= 0) close(file.descriptor);
  }
}

// The new file is on the disk before it has its name, so a crash leaves the old table or the new.
std::error_code TableFiles::Replace(File& file, string_view bytes) {
  constexpr mode_t kReadOnly = 0444;
  const std::string draft = file.path + ".new";
  if (file.descriptor >= 0) close(file.descriptor);
  unlink(draft.c_str());
  file.descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadOnly);
  if (file.descriptor < 0 || fchmod(file.descriptor, kReadOnly) != 0) return LastError();
  if (const std::error_code error = WriteAll(file.descriptor, bytes)) return error;
  if (fdatasync(file.descriptor) != 0 || rename(draft.c_str(), file.path.c_str()) != 0)
    return LastError();
  return {};
}

std::error_code TableFiles::Write(string_view file) {
  const uint64_t seed = Load<FileHeader>(file, 0).seed;
  bool appended = false;
  for (File& one : files_) {
    const bool continues = one.seed == seed && FileState::Of(one.path) == one.written;
    if (continues && one.written.size == file.size()) continue;
    one.seed = 0;  // After a failure, the file is replaced.
    if (const std::error_code error = continues
                                          ? WriteAll(one.descriptor, file.substr(one.written.size))
                                          : Replace(one, file)) {
      // A reader would take a copy of an older table for the better one, if this one were then
      // torn.
      if (&one != files_.data()) unlink(one.path.c_str());
      return error;
    }
    one.seed = seed;
    one.written = FileState::Of(one.descriptor);
    appended |= continues;
  }
  return appended && fdatasync(files_[0].descriptor) != 0 ? LastError() : std::error_code();
}

}  // namespace uptier::table
