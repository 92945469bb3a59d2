#include "base/format/text_stream.h"

#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr size_t kChunkBytes = size_t{256} << 10;

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

std::string LastSystemError() { return std::generic_category().message(errno); }

absl::Status TooLarge(string_view name, size_t max_bytes) {
  return BadInput(name, ": it is larger than the limit of ", max_bytes >> 20, " MiB");
}

// The bytes of a file or a string, unpacked if they are gzip.
class ByteSource {
 public:
  ByteSource(File file, std::string bytes) : file_(std::move(file)), input_(std::move(bytes)) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource() { inflateEnd(&gzip_); }

  // Returns the next chunk, which is empty only at the end. It lasts until the next call.
  absl::StatusOr<string_view> Read() {
    RETURN_IF_ERROR(Refill());
    if (!std::exchange(started_, true) && absl::StartsWith(unread_, "\x1F\x8B")) {
      constexpr int kExpectGzipHeader = 16;
      packed_ = inflateInit2(&gzip_, MAX_WBITS + kExpectGzipHeader) == Z_OK;
    }
    if (packed_) return Inflate();
    const string_view chunk = unread_.substr(0, kChunkBytes);
    unread_.remove_prefix(chunk.size());
    return chunk;
  }

 private:
  absl::Status Refill() {
    if (!unread_.empty() || file_ == nullptr) return absl::OkStatus();
    input_.resize(kChunkBytes);
    input_.resize(std::fread(input_.data(), 1, input_.size(), file_.get()));
    unread_ = input_;
    if (std::ferror(file_.get()) != 0) return BadInput("cannot read it: ", LastSystemError());
    return absl::OkStatus();
  }

  absl::StatusOr<string_view> Inflate() {
    inflated_.resize(kChunkBytes);
    gzip_.next_out = reinterpret_cast<Bytef*>(inflated_.data());
    gzip_.avail_out = inflated_.size();
    while (gzip_.avail_out > 0) {
      RETURN_IF_ERROR(Refill());
      if (unread_.empty() && between_members_) break;
      gzip_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
      gzip_.avail_in = unread_.size();
      const int result = inflate(&gzip_, Z_NO_FLUSH);
      unread_.remove_prefix(unread_.size() - gzip_.avail_in);
      between_members_ = result == Z_STREAM_END;
      if (between_members_) {
        inflateReset(&gzip_);  // `cat a.gz b.gz` is a valid gzip file.
      } else if (result != Z_OK) {
        return BadInput(result == Z_BUF_ERROR ? "the gzip data ends early: the file is truncated"
                                              : "the gzip data is corrupt");
      }
    }
    return string_view(inflated_.data(), inflated_.size() - gzip_.avail_out);
  }

  File file_;
  std::string input_;
  string_view unread_ = input_;
  std::string inflated_;
  z_stream gzip_{};
  bool started_ = false;
  bool packed_ = false;
  bool between_members_ = false;
};

// Converts the whole characters in `bytes`, and removes them from its front.
absl::Status AppendAsUtf8(const char* encoding, string_view& bytes, std::string& out) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return BadInput("cannot read ", encoding);
  const absl::Cleanup close = [converter] { iconv_close(converter); };

  char* from = const_cast<char*>(bytes.data());
  size_t from_left = bytes.size();
  size_t to_left = 3 * bytes.size();
  out.resize(out.size() + to_left);
  char* to = out.data() + out.size() - to_left;
  const bool invalid =
      iconv(converter, &from, &from_left, &to, &to_left) == static_cast<size_t>(-1) &&
      errno != EINVAL;
  out.resize(out.size() - to_left);
  bytes.remove_prefix(bytes.size() - from_left);
  return invalid ? BadInput("this is not text in UTF-8, UTF-16 or Windows-1252") : absl::OkStatus();
}

// Returns the name of a wide encoding if the first bytes show one, and otherwise null. Without a
// byte-order mark, UTF-16 is recognised by the zero half of an ASCII character.
const char* WideEncoding(string_view start) {
  if (absl::StartsWith(start, string_view("\xFF\xFE\0\0", 4))) return "UTF-32LE";
  if (absl::StartsWith(start, string_view("\0\0\xFE\xFF", 4))) return "UTF-32BE";
  if (absl::StartsWith(start, "\xFF\xFE")) return "UTF-16LE";
  if (absl::StartsWith(start, "\xFE\xFF")) return "UTF-16BE";
  if (start.size() < 4) return nullptr;
  if (start[0] != 0 && start[1] == 0 && start[3] == 0) return "UTF-16LE";
  if (start[0] == 0 && start[1] != 0 && start[2] == 0) return "UTF-16BE";
  return nullptr;
}

}  // namespace

// Turns bytes into UTF-8, holding back a character that a chunk cut in two.
class TextStream::Decoder {
 public:
  Decoder(File file, std::string bytes) : source_(std::move(file), std::move(bytes)) {}

  // Appends more text to `out`. Returns false at the end.
  absl::StatusOr<bool> Read(std::string& out) {
    ASSIGN_OR_RETURN(const string_view chunk, source_.Read());
    const bool first = !std::exchange(started_, true);
    if (first) {
      if (absl::StartsWith(chunk, "PK\x03\x04")) {
        return BadInput("this is a zip archive or a workbook: unpack it, or save it as CSV");
      }
      wide_encoding_ = WideEncoding(chunk);
    }
    string_view bytes = pending_.empty() ? chunk : pending_.append(chunk.data(), chunk.size());
    const size_t start = out.size();
    RETURN_IF_ERROR(wide_encoding_ != nullptr ? AppendAsUtf8(wide_encoding_, bytes, out)
                                              : AppendNarrow(bytes, chunk.empty(), out));
    pending_ = std::string(bytes);
    if (chunk.empty() && !pending_.empty()) {
      return BadInput("it ends in the middle of a character: the file is truncated");
    }
    if (first && absl::StrContains(out, '\0')) return BadInput("this is not a text file");
    if (first && absl::StartsWith(out, "\uFEFF")) out.erase(start, 3);
    return !chunk.empty();
  }

 private:
  // Decodes each run of non-ASCII bytes by itself, since appended files can mix encodings.
  static absl::Status AppendNarrow(string_view& bytes, bool last_chunk, std::string& out) {
    const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
    const auto take_until = [&bytes](const char* end) {
      const string_view taken = bytes.substr(0, end - bytes.begin());
      bytes.remove_prefix(taken.size());
      return taken;
    };
    if (IsAscii(bytes)) {
      out.append(bytes.data(), bytes.size());
      bytes = {};
    }
    while (!bytes.empty()) {
      absl::StrAppend(&out, take_until(std::ranges::find_if_not(bytes, is_ascii)));
      const char* run_end = std::ranges::find_if(bytes, is_ascii);
      if (run_end == bytes.end() && !last_chunk && bytes.size() < kChunkBytes) break;
      string_view run = take_until(run_end);
      if (IsUtf8(run)) {
        absl::StrAppend(&out, run);
      } else {
        RETURN_IF_ERROR(AppendAsUtf8("WINDOWS-1252", run, out));
      }
    }
    return absl::OkStatus();
  }

  ByteSource source_;
  std::string pending_;
  const char* wide_encoding_ = nullptr;
  bool started_ = false;
};

TextStream::TextStream(std::string name, std::unique_ptr<Decoder> decoder, size_t max_bytes)
    : name_(std::move(name)), decoder_(std::move(decoder)), max_bytes_(max_bytes) {}
TextStream::TextStream(TextStream&& other) noexcept = default;
TextStream& TextStream::operator=(TextStream&& other) noexcept = default;
TextStream::~TextStream() = default;

absl::StatusOr<TextStream> TextStream::Open(const std::string& path, size_t max_bytes) {
  const bool piped = path == "-";
  File file(piped ? stdin : std::fopen(path.c_str(), "rbe"));
  if (file == nullptr) return BadInput(path, ": cannot open it: ", LastSystemError());
  // Reading as far as the limit could take all the memory there is.
  if (struct stat status{};
      fstat(fileno(file.get()), &status) == 0 && std::cmp_greater(status.st_size, max_bytes))
    return TooLarge(path, max_bytes);
  return TextStream(piped ? "standard input" : path, std::make_unique<Decoder>(std::move(file), ""),
                    max_bytes);
}

TextStream TextStream::FromBytes(std::string name, std::string bytes, size_t max_bytes) {
  return {std::move(name), std::make_unique<Decoder>(nullptr, std::move(bytes)), max_bytes};
}

absl::Status TextStream::Fill(size_t wanted) {
  text_.erase(0, std::exchange(position_, 0));
  while (text_.size() < wanted && !finished_) {
    const size_t before = text_.size();
    ASSIGN_OR_RETURN(const bool more, Annotate(decoder_->Read(text_), name_));
    finished_ = !more;
    bytes_read_ += text_.size() - before;
    if (bytes_read_ > max_bytes_) return TooLarge(name_, max_bytes_);
  }
  return absl::OkStatus();
}

}  // namespace uptier
