#include "edge/table/table_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace uptier::table {

class Mapping {
 public:
  // It has room for the file to grow, so that few commits need a new one.
  explicit Mapping(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
        error_(errno),
        size_(2 * state().size + (size_t{4} << 20)),
        data_(mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0)) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (data_ != MAP_FAILED) munmap(data_, size_);
    if (descriptor_ >= 0) close(descriptor_);
  }

  FileState state() const { return FileState::Of(descriptor_); }
  bool Covers(size_t file_size) const { return data_ != MAP_FAILED && file_size <= size_; }
  string_view First(size_t bytes) const { return {static_cast<const char*>(data_), bytes}; }

  std::string WhyNot() const {
    return descriptor_ < 0 ? std::generic_category().message(error_) : "it cannot be mapped";
  }

 private:
  const int descriptor_;
  const int error_;
  const size_t size_;
  void* const data_;
};

namespace {

// An append changes a file's time just before its size. Only a new time that stays so for this long
// means that the file was overwritten.
constexpr std::chrono::milliseconds kLongestAppend{20};

bool MayBeAnAppend(const FileState& before, const FileState& now) {
  return now.inode == before.inode && now.size == before.size &&
         std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() - now.changed) <
             kLongestAppend;
}

}  // namespace

TableReader::TableReader(const std::string& folder, std::function<void(const std::string&)> log)
    : log_(std::move(log)), sources_(std::make_shared<const Sources>()) {
  for (size_t i = 0; i < paths_.size(); ++i) paths_[i] = folder + "/" + std::string(kFileNames[i]);
}

// Asking the open file is quicker than finding it by its path, and renaming or deleting it changes
// its time too. Only a move of the whole folder needs the path, which is looked at once a second.
bool TableReader::IsCurrent(const Sources& sources) {
  const auto& [main, copy] = sources;
  if (!main.is_whole())
    return FileState::Of(paths_[0]) == main.seen && FileState::Of(paths_[1]) == copy.seen;
  const std::time_t now = std::time(nullptr);
  if (path_checked_.load(std::memory_order_relaxed) == now)
    return main.mapping->state() == main.seen;
  if (FileState::Of(paths_[0]) != main.seen) return false;
  path_checked_ = now;
  return true;
}

std::shared_ptr<const Snapshot> TableReader::Current() {
  if (std::shared_ptr<const Sources> last = sources_.load(); IsCurrent(*last))
    return BestOf(std::move(last));
  const std::scoped_lock lock(updating_);
  auto next = std::make_shared<Sources>(*sources_.load());
  auto& [main, copy] = *next;
  Update(paths_[0], main);
  if (!main.is_whole()) {
    Update(paths_[1], copy);
  } else if (copy.snapshot.seed != main.snapshot.seed) {
    copy = {};  // Its mapping would keep a deleted file on the disk.
  }
  sources_ = std::move(next);
  return Last();
}

std::shared_ptr<const Snapshot> TableReader::BestOf(std::shared_ptr<const Sources> sources) {
  const auto& [main, copy] = *sources;
  const bool copy_is_better = !main.is_whole() && copy.mapping &&
                              (copy.snapshot.seed != main.snapshot.seed ||
                               copy.snapshot.bytes.size() > main.snapshot.bytes.size());
  return {std::move(sources), copy_is_better ? &copy.snapshot : &main.snapshot};
}

bool TableReader::is_behind() const {
  return std::ranges::none_of(*sources_.load(), &Source::is_whole);
}

void TableReader::Update(const std::string& path, Source& source) const {
  FileState now = FileState::Of(path);
  if (now == source.seen || MayBeAnAppend(source.seen, now)) return;
  const bool has_grown = now.inode == source.mapped.inode && now.size > source.mapped.size;
  // What was mapped is lost if its own file is rewritten, but not if another takes its place.
  if (now.inode == source.mapped.inode && !has_grown) source = {};
  source.seen = now;

  std::shared_ptr<const Mapping> mapping = source.mapping;
  if (!has_grown || !mapping->Covers(now.size)) {
    mapping = std::make_shared<const Mapping>(path);
    if (!mapping->Covers(0)) return log_(path + " is refused: " + mapping->WhyNot());
    // The agent may have written more, or another file, since the path was looked at.
    source.seen = now = mapping->state();
    if (!mapping->Covers(now.size)) source.seen = {};
    if (source.seen != now) return;
  }

  const bool same_file = now.inode == source.mapped.inode;
  const string_view file = mapping->First(now.size);
  const bool continues = same_file && Load<FileHeader>(file, 0).seed == source.snapshot.seed;
  const Snapshot good = LastGoodCommit(file, continues ? source.snapshot : Snapshot());
  if (good.bytes.empty()) {
    if (same_file) source = {.seen = now};
    return log_(path + " is refused: " + WhyUnreadable(file));
  }
  // A damaged copy of the same table may have lost commits that are mapped already.
  if (same_file || good.seed != source.snapshot.seed ||
      good.bytes.size() >= source.snapshot.bytes.size())
    source = {now, now, std::move(mapping), good};
}

}  // namespace uptier::table
