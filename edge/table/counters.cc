#include "edge/table/counters.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <numeric>

#include "edge/table/file_state.h"
#include "edge/table/layout.h"

namespace uptier::table {
namespace {

constexpr string_view kCountersLine = "uptier-counters 1\n";
constexpr auto kRelaxed = std::memory_order_relaxed;

struct alignas(64) Row {
  std::atomic<uint64_t> hash;  // Of the name, and set after it. 0 in a row that is free.
  std::atomic<uint64_t> bytes;
  std::atomic<uint64_t> errors;
  std::atomic<uint64_t> first_byte_total_ms;
  std::array<std::atomic<uint64_t>, kFirstByteBoundsMs.size() + 1> first_byte;
  uint32_t name_size;
  std::array<char, 372> name;  // Enough for any hostname and PoP.
};

struct Half {
  std::atomic<uint32_t> used;
  std::atomic<uint64_t> dropped;
  std::atomic<int64_t> since;  // When its first row was made, in Unix seconds.
  // An open-addressed table of row numbers, from 1. Two workers that race may each make a row for
  // one name, which is harmless.
  std::array<std::atomic<uint32_t>, size_t{4} * Counters::kRowsPerHalf> index;
  std::array<Row, Counters::kRowsPerHalf> rows;

  Row* FindOrAdd(string_view name, int64_t now) {
    constexpr size_t kMostProbes = 8;
    const uint64_t hash = Hash(name, 0) | 1;
    std::atomic<uint32_t>* slot = nullptr;
    for (size_t i = 0; i < kMostProbes; ++i) {
      slot = &index[((hash >> 1) + i) % index.size()];
      const uint32_t number = slot->load(std::memory_order_acquire);
      if (number == 0 || number > rows.size()) break;
      if (rows[number - 1].hash.load(kRelaxed) == hash) return &rows[number - 1];
    }
    const uint32_t free = used.load(kRelaxed) < rows.size() ? used++ : UINT32_MAX;
    if (free >= rows.size()) return nullptr;
    if (free == 0) since = now;
    Row& row = rows[free];
    row.name_size = name.copy(row.name.data(), row.name.size());
    row.hash = hash;
    slot->store(free + 1, std::memory_order_release);
    return &row;
  }
};

}  // namespace

struct Counters::File {
  std::array<char, 32> first_line;
  std::atomic<uint32_t> active;
  std::array<Half, 2> halves;
};

uint64_t Counts::count() const { return std::reduce(first_byte.begin(), first_byte.end()); }

Counts& Counts::operator+=(const Counts& other) {
  bytes += other.bytes;
  errors += other.errors;
  first_byte_total_ms += other.first_byte_total_ms;
  std::ranges::transform(first_byte, other.first_byte, first_byte.begin(), std::plus());
  return *this;
}

Counters::~Counters() {
  if (file_ != nullptr) munmap(file_, sizeof(File));
}

std::error_code Counters::Create() {
  if (Map()) return {};
  const std::string draft = path_ + ".new";
  unlink(draft.c_str());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // The room is taken now, since a worker would die if the disk were full when it first needs a
  // page.
  int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(File));
  if (error == 0 && write(file, kCountersLine.data(), kCountersLine.size()) < 0) error = errno;
  if (file >= 0) close(file);
  if (error == 0 && (rename(draft.c_str(), path_.c_str()) != 0 || !Map())) error = errno;
  return {error, std::generic_category()};
}

std::error_code Counters::ShareWith(gid_t group) const {
  struct stat status = {};
  const bool is_shared = stat(path_.c_str(), &status) == 0 && status.st_gid == group &&
                         (status.st_mode & S_IWGRP) != 0;
  if (is_shared || (chown(path_.c_str(), -1, group) == 0 && chmod(path_.c_str(), 0660) == 0))
    return {};
  return {errno, std::generic_category()};
}

bool Counters::Map() {
  const FileState seen = FileState::Of(path_);
  if (seen.size != sizeof(File)) return false;
  if (seen.inode == inode_) return true;
  const int descriptor = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  void* memory = mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) return false;
  if (!string_view(static_cast<char*>(memory), sizeof(File)).starts_with(kCountersLine)) {
    munmap(memory, sizeof(File));
    return false;
  }
  // A file that this replaces stays mapped, since another thread may be counting in it.
  file_ = static_cast<File*>(memory);
  inode_ = seen.inode;
  return true;
}

void Counters::Add(const Event& event) {
  File* file = file_.load(std::memory_order_acquire);
  if (file == nullptr) return;
  Half& half = file->halves[file->active.load(std::memory_order_acquire) % 2];
  Row* row = half.FindOrAdd(event.row, event.unix_seconds);
  if (row == nullptr) {
    ++half.dropped;
    return;
  }
  const auto bucket = std::ranges::lower_bound(kFirstByteBoundsMs, event.first_byte_ms) -
                      kFirstByteBoundsMs.begin();
  row->first_byte[bucket].fetch_add(1, kRelaxed);
  row->bytes.fetch_add(event.bytes, kRelaxed);
  if (event.first_byte_ms > 0) row->first_byte_total_ms.fetch_add(event.first_byte_ms, kRelaxed);
  if (event.status >= 500) row->errors.fetch_add(1, kRelaxed);
}

Counters::Harvested Counters::Harvest(
    const std::function<void(string_view row, const Counts&)>& take) {
  File* file = file_;
  if (file == nullptr) return {};
  const uint32_t idle = (file->active + 1) % 2;
  Half& half = file->halves[idle];
  const uint32_t used = std::min(half.used.load(), kRowsPerHalf);
  for (uint32_t i = 0; i < used; ++i) {
    Row& row = half.rows[i];
    Counts counts = {row.bytes.exchange(0), row.errors.exchange(0),
                     row.first_byte_total_ms.exchange(0)};
    std::ranges::transform(row.first_byte, counts.first_byte.begin(),
                           [](std::atomic<uint64_t>& bucket) { return bucket.exchange(0); });
    if (row.hash.exchange(0) != 0)
      take({row.name.data(), std::min<size_t>(row.name_size, row.name.size())}, counts);
  }
  // Only what is set is written, so that an idle node dirties no page.
  for (size_t i = 0; used > 0 && i < half.index.size(); ++i) {
    if (half.index[i].load(kRelaxed) != 0) half.index[i].store(0, kRelaxed);
  }
  if (used > 0) half.used = 0;
  const uint64_t dropped = half.dropped == 0 ? 0 : half.dropped.exchange(0);
  if (file->halves[1 - idle].used != 0) file->active = idle;
  return {dropped, half.since};
}

}  // namespace uptier::table
