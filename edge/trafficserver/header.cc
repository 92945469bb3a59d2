#include "edge/trafficserver/header.h"

namespace uptier::trafficserver {
namespace {

int SizeOf(string_view text) { return static_cast<int>(text.size()); }

// Traffic Server refuses a null pointer, even with a size of 0.
const char* DataOf(string_view text) { return text.empty() ? "" : text.data(); }

// Calls one of Traffic Server's functions that return a text, and its size in their last argument.
template <typename Get, typename... Arguments>
string_view TextFrom(Get get, Arguments... arguments) {
  int size = 0;
  const char* data = get(arguments..., &size);
  return data == nullptr ? string_view() : string_view(data, size);
}

// Removes what follows the first `separator` from `text`, with the separator, and returns it.
string_view TakeAfter(char separator, string_view& text) {
  const size_t found = text.find(separator);
  if (found == string_view::npos) return {};
  const string_view rest = text.substr(found + 1);
  text = text.substr(0, found);
  return rest;
}

}  // namespace

Lines::Lines(Fields fields) {
  size_t bytes = 0;
  for (const uptier_field& field : fields) bytes += field.name.size + field.value.size;
  text_.reserve(bytes);
  fields_.reserve(fields.size());
  const auto keep = [&](uptier_text text) -> uptier_text {
    text_.insert(text_.end(), text.data, text.data + text.size);
    return {text_.data() + text_.size() - text.size, text.size};
  };
  for (const uptier_field& field : fields) fields_.push_back({keep(field.name), keep(field.value)});
}

template <typename Visit>
void Header::ForEach(Visit visit) const {
  for (TSMLoc field = TSMimeHdrFieldGet(buffer_, header_, 0); field != nullptr;) {
    TSMLoc next = TSMimeHdrFieldNext(buffer_, header_, field);
    visit(field, TextFrom(TSMimeHdrFieldNameGet, buffer_, header_, field));
    TSHandleMLocRelease(buffer_, header_, field);
    field = next;
  }
}

FieldList Header::fields() const {
  constexpr size_t kUsualMost = 32;
  FieldList list;
  list.reserve(kUsualMost);
  ForEach([&](TSMLoc field, string_view name) {
    list.push_back(
        {Text(name), Text(TextFrom(TSMimeHdrFieldValueStringGet, buffer_, header_, field, -1))});
  });
  return list;
}

string_view Header::Value(string_view name) const {
  TSMLoc field = TSMimeHdrFieldFind(buffer_, header_, name.data(), SizeOf(name));
  if (field == nullptr) return {};
  const string_view value = TextFrom(TSMimeHdrFieldValueStringGet, buffer_, header_, field, -1);
  TSHandleMLocRelease(buffer_, header_, field);
  return value;
}

void Header::Add(string_view name, string_view value) {
  TSMLoc field = nullptr;
  if (TSMimeHdrFieldCreateNamed(buffer_, header_, DataOf(name), SizeOf(name), &field) != TS_SUCCESS)
    return;
  TSMimeHdrFieldValueStringSet(buffer_, header_, field, -1, DataOf(value), SizeOf(value));
  TSMimeHdrFieldAppend(buffer_, header_, field);
  TSHandleMLocRelease(buffer_, header_, field);
}

void Header::Set(string_view name, string_view value) {
  TSMLoc field = TSMimeHdrFieldFind(buffer_, header_, name.data(), SizeOf(name));
  if (field == nullptr) return Add(name, value);
  TSMimeHdrFieldValueStringSet(buffer_, header_, field, -1, DataOf(value), SizeOf(value));
  TSHandleMLocRelease(buffer_, header_, field);
}

void Header::Remove(string_view name) {
  while (TSMLoc field = TSMimeHdrFieldFind(buffer_, header_, name.data(), SizeOf(name))) {
    const TSReturnCode destroyed = TSMimeHdrFieldDestroy(buffer_, header_, field);
    TSHandleMLocRelease(buffer_, header_, field);
    if (destroyed != TS_SUCCESS) return;
  }
}

void Header::RemoveIf(bool (*is_unwanted)(string_view name)) {
  ForEach([&](TSMLoc field, string_view name) {
    if (is_unwanted(name)) TSMimeHdrFieldDestroy(buffer_, header_, field);
  });
}

void Header::Update(Fields wanted) {
  // A field that has moved further than this is made again, so that many fields cost little time.
  constexpr ptrdiff_t kFurthest = 32;
  FieldList missing(wanted.rbegin(), wanted.rend());
  ForEach([&](TSMLoc field, string_view name) {
    const auto first = missing.rbegin();
    const auto last = first + std::min(kFurthest, std::ssize(missing));
    const auto found =
        std::find_if(first, last, [&](const uptier_field& one) { return View(one.name) == name; });
    if (found == last) {
      TSMimeHdrFieldDestroy(buffer_, header_, field);
      return;
    }
    if (const string_view value = View(found->value);
        value != TextFrom(TSMimeHdrFieldValueStringGet, buffer_, header_, field, -1))
      TSMimeHdrFieldValueStringSet(buffer_, header_, field, -1, DataOf(value), SizeOf(value));
    missing.erase(std::next(found).base());
  });
  for (; !missing.empty(); missing.pop_back())
    Add(View(missing.back().name), View(missing.back().value));
}

void Header::Rebuild(Fields wanted) {
  TSMimeHdrFieldsClear(buffer_, header_);
  for (const uptier_field& field : wanted) Add(View(field.name), View(field.value));
}

TSMLoc Header::url() const {
  TSMLoc url = nullptr;
  TSHttpHdrUrlGet(buffer_, header_, &url);
  return url;
}

string_view Header::method() const { return TextFrom(TSHttpHdrMethodGet, buffer_, header_); }
string_view Header::host() const { return TextFrom(TSHttpHdrHostGet, buffer_, header_); }
string_view Header::scheme() const { return TextFrom(TSUrlSchemeGet, buffer_, url()); }

std::string Header::Target() const {
  TSMLoc whole = url();
  const string_view path = TextFrom(TSUrlPathGet, buffer_, whole);
  const string_view parameters = TextFrom(TSUrlHttpParamsGet, buffer_, whole);
  const string_view query = TextFrom(TSUrlHttpQueryGet, buffer_, whole);
  std::string target;
  target.reserve(path.size() + parameters.size() + query.size() + 3);
  target.append("/").append(path);
  if (!parameters.empty()) target.append(";").append(parameters);
  if (!query.empty()) target.append("?").append(query);
  return target;
}

void Header::SetScheme(string_view scheme) {
  if (scheme != this->scheme()) TSUrlSchemeSet(buffer_, url(), DataOf(scheme), SizeOf(scheme));
}

void Header::SetUrlHost(string_view host) {
  TSUrlHostSet(buffer_, url(), DataOf(host), SizeOf(host));
  TSUrlPortSet(buffer_, url(), 0);
}

// It is split as Traffic Server's parser would split it, since the parts make the cache key.
void Header::SetTarget(string_view target) {
  if (target == Target()) return;
  const string_view query = TakeAfter('?', target);
  const string_view parameters = TakeAfter(';', target);
  const string_view path = TakeAfter('/', target);
  TSUrlPathSet(buffer_, url(), path.empty() ? nullptr : path.data(), SizeOf(path));
  TSUrlHttpParamsSet(buffer_, url(), parameters.empty() ? nullptr : parameters.data(),
                     SizeOf(parameters));
  TSUrlHttpQuerySet(buffer_, url(), query.empty() ? nullptr : query.data(), SizeOf(query));
}

void Header::SetStatus(int status) {
  const auto code = static_cast<TSHttpStatus>(status);
  TSHttpHdrStatusSet(buffer_, header_, code);
  if (const char* reason = TSHttpHdrReasonLookup(code))
    TSHttpHdrReasonSet(buffer_, header_, reason, -1);
}

int64_t SettingOf(TSHttpTxn txn, TSOverridableConfigKey key) {
  TSMgmtInt value = 0;
  TSHttpTxnConfigIntGet(txn, key, &value);
  return value;
}

}  // namespace uptier::trafficserver
