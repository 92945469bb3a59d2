// Traffic Server's HTTP headers and settings, in the types of the table's interface.
//
// Debian's build verifies a whole header twice for each field that is added to it, and four times
// for each that is removed. Changing a field's value costs nothing of the kind.

#pragma once

#include <ts/ts.h>

#include <string>
#include <vector>

#include "edge/table/fields.h"

namespace uptier::trafficserver {

using std::string_view;
using table::Fields;
using table::IsAnyOf;
using table::ListOf;
using table::SameName;
using table::Text;
using table::ValueOf;
using table::View;

using FieldList = std::vector<uptier_field>;

// A copy of some fields, with their text.
class Lines {
 public:
  Lines() = default;
  explicit Lines(Fields fields);
  Lines(Lines&&) = default;
  Lines& operator=(Lines&&) = default;

  Fields fields() const { return fields_; }

 private:
  std::vector<char> text_;
  FieldList fields_;
};

// One of a transaction's headers, for the length of one hook. Text that it returns lasts only until
// the header is next changed, and must not be passed back to it.
class Header {
 public:
  // `get` is a function such as TSHttpTxnClientReqGet.
  Header(TSHttpTxn txn, TSReturnCode (*get)(TSHttpTxn, TSMBuffer*, TSMLoc*)) {
    if (get(txn, &buffer_, &header_) != TS_SUCCESS) header_ = nullptr;
  }

  // Nothing else may be called if the transaction has no such header.
  bool exists() const { return header_ != nullptr; }

  FieldList fields() const;
  string_view Value(string_view name) const;
  void Add(string_view name, string_view value);
  void Set(string_view name,
           string_view value);  // Of the first field with that name, or a new one.
  void Remove(string_view name);
  void RemoveIf(bool (*is_unwanted)(string_view name));
  // These make `wanted` the only fields. The first suits a small change, and the second a large
  // one.
  void Update(Fields wanted);
  void Rebuild(Fields wanted);

  // These are for a request.
  string_view method() const;
  string_view host() const;  // From the URL or else from Host, with no port.
  string_view scheme() const;
  std::string Target() const;
  void SetScheme(string_view scheme);
  void SetUrlHost(string_view host);  // It also drops the URL's port, and leaves Host as it is.
  void SetTarget(string_view target);

  // These are for a reply.
  int status() const { return TSHttpHdrStatusGet(buffer_, header_); }
  void SetStatus(int status);

 private:
  TSMLoc url() const;
  // Calls `visit` with each field's handle and name. It may destroy that field.
  template <typename Visit>
  void ForEach(Visit visit) const;

  TSMBuffer buffer_ = nullptr;
  TSMLoc header_ = nullptr;
};

// Read and change one of records.config's settings, for one transaction. A text must outlive that.
int64_t SettingOf(TSHttpTxn txn, TSOverridableConfigKey key);
inline void Override(TSHttpTxn txn, TSOverridableConfigKey key, int64_t value) {
  TSHttpTxnConfigIntSet(txn, key, value);
}
inline void OverrideText(TSHttpTxn txn, TSOverridableConfigKey key, const char* value) {
  TSHttpTxnConfigStringSet(txn, key, value, -1);
}

}  // namespace uptier::trafficserver
