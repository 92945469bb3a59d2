#include "base/purge/purge_key.h"

#include <charconv>

namespace uptier {
namespace {

// FNV-1a, over a letter for the kind of key and then the text.
uint64_t KeyOf(char kind, std::string_view text, bool any_case) {
  uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](char c) { hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3; };
  add(kind);
  for (const char c : text) add(any_case && c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c);
  return hash;
}

// Most paths are, and a cache asks for each hit.
bool IsDecoded(std::string_view path) {
  char last = 0;
  for (const char c : path) {
    if (c == '%' || (last == '/' && (c == '/' || c == '.'))) return false;
    last = c;
  }
  return path.starts_with('/');
}

}  // namespace

std::optional<std::string> Unescaped(std::string_view path) {
  std::string bytes;
  for (size_t i = 0; i < path.size(); ++i) {
    auto byte = static_cast<uint8_t>(path[i]);
    if (byte == '%') {
      const std::string_view hex = path.substr(i + 1, 2);
      if (std::from_chars(hex.begin(), hex.end(), byte, 16).ptr - hex.begin() != 2 || byte == 0)
        return std::nullopt;
      i += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::optional<std::string> DecodedPath(std::string_view path) {
  constexpr size_t kNone = std::string_view::npos;
  const std::optional<std::string> bytes = Unescaped(path);
  if (!bytes) return std::nullopt;

  std::string decoded;
  bool is_folder = false;
  for (size_t first = 0, end = 0; end != kNone; first = end + 1) {
    end = bytes->find('/', first);
    const std::string_view segment = std::string_view(*bytes).substr(first, end - first);
    is_folder = segment.empty() || segment == "." || segment == "..";
    if (!is_folder) decoded.append("/").append(segment);
    if (segment == ".." && !decoded.empty()) decoded.resize(decoded.rfind('/'));
  }
  if (is_folder) decoded += '/';
  return decoded;
}

std::string ComparedUrl(std::string_view hostname, std::string_view path) {
  const std::optional<std::string> decoded = IsDecoded(path) ? std::nullopt : DecodedPath(path);
  std::string url;
  url.reserve(hostname.size() + path.size() + 1);
  url.append(hostname).append(decoded ? *decoded : path);
  return url;
}

uint64_t UrlKey(std::string_view url) { return KeyOf('u', url, /*any_case=*/false); }
uint64_t PrefixKey(std::string_view prefix) { return KeyOf('p', prefix, /*any_case=*/false); }
uint64_t TagKey(std::string_view tag) { return KeyOf('t', tag, /*any_case=*/true); }

}  // namespace uptier
