#include "ipranges/fetch/folder.h"

#include "base/format/json_reader.h"
#include "base/format/json_writer.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

constexpr string_view kStateFormat = "1";

}  // namespace

absl::StatusOr<Feed> FeedFolder::ReadCopy(const FeedSource& source, Warnings& warnings) const {
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(FileOf(source)));
  ASSIGN_OR_RETURN(Feed copy,
                   ReadFeed(TextStream::FromBytes(FileOf(source), std::move(bytes), kMaxFeedBytes),
                            source.vendor, warnings));
  if (!copy.published) copy.published = DateInAzureName(ReadState(source).url);
  return copy;
}

absl::Status FeedFolder::WriteCopy(const FeedSource& source, string_view bytes) const {
  RETURN_IF_ERROR(MakeFolder(path_, Access::kEveryone));
  return WriteFile(FileOf(source), bytes, Access::kEveryone);
}

FeedState FeedFolder::ReadState(const FeedSource& source) const {
  const absl::StatusOr<JsonDocument> json =
      JsonDocument::Parse("", ReadFile(StateOf(source)).value_or(""));
  if (!json.ok() || StringMember(json->root(), "format") != kStateFormat) return {};
  const auto text = [&](const char* name) { return std::string(StringMember(json->root(), name)); };
  const auto time = [&](const char* name) {
    return ParseTimestamp(text(name)).value_or(absl::UnixEpoch());
  };
  return {.confirmed = time("confirmed"),
          .digest = text("sha256"),
          .url = text("url"),
          .validators = {text("etag"), text("last_modified")},
          .last_error = text("last_error"),
          .older_since = time("older_since")};
}

absl::Status FeedFolder::WriteState(const FeedSource& source, const FeedState& state) const {
  JsonWriter json;
  json.Object([&] {
    json.Field("format", kStateFormat);
    json.Field("confirmed", FormatTimestamp(state.confirmed));
    json.Field("sha256", state.digest);
    json.Field("url", state.url);
    json.Field("etag", state.validators.etag);
    json.Field("last_modified", state.validators.last_modified);
    json.Field("last_error", state.last_error);
    json.Field("older_since", FormatTimestamp(state.older_since));
  });
  RETURN_IF_ERROR(MakeFolder(path_, Access::kEveryone));
  return WriteFile(StateOf(source), json.text() + "\n", Access::kOwner);
}

}  // namespace uptier
