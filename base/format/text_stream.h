// Reads a text file as UTF-8, however it was saved.

#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/status.h"

namespace uptier {

// A stream of a file's text, read a piece at a time. Gzip, a byte-order mark and UTF-16 are
// recognised by content and decoded. Bytes that are not UTF-8 are read as Windows-1252. Not
// thread-safe.
class TextStream {
 public:
  // Opens the file at `path`, or standard input for "-". `max_bytes` limits the text after
  // unpacking.
  static absl::StatusOr<TextStream> Open(const std::string& path, size_t max_bytes);

  // Reads `bytes` as if they were a file called `name`.
  static TextStream FromBytes(std::string name, std::string bytes, size_t max_bytes);

  TextStream(TextStream&& other) noexcept;
  TextStream& operator=(TextStream&& other) noexcept;
  ~TextStream();

  const std::string& name() const { return name_; }

  // Returns the unread text: at least `wanted` bytes, unless the file ends first. The view lasts
  // until the next Peek. An error's message begins with the file's name.
  absl::StatusOr<string_view> Peek(size_t wanted) {
    if (text_.size() - position_ < wanted && !finished_) RETURN_IF_ERROR(Fill(wanted));
    return string_view(text_.data() + position_, text_.size() - position_);
  }

  absl::StatusOr<string_view> PeekAll() { return Peek(std::string::npos); }

  void Consume(size_t bytes) { position_ += bytes; }

 private:
  class Decoder;

  TextStream(std::string name, std::unique_ptr<Decoder> decoder, size_t max_bytes);
  absl::Status Fill(size_t wanted);

  std::string name_;
  std::unique_ptr<Decoder> decoder_;
  size_t max_bytes_;
  size_t bytes_read_ = 0;
  std::string text_;
  size_t position_ = 0;
  bool finished_ = false;
};

}  // namespace uptier
