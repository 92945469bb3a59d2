#include "store/sql/database.h"

namespace uptier {

int64_t Row::Int(int column) const {
  const auto* number = std::get_if<int64_t>(&values_[column].value);
  return number == nullptr ? 0 : *number;
}

std::string Row::Text(int column) const {
  const auto& value = values_[column].value;
  if (const auto* text = std::get_if<string_view>(&value)) return std::string(*text);
  const auto* bytes = std::get_if<Bytes>(&value);
  return bytes == nullptr ? absl::StrCat(Int(column)) : std::string(bytes->data);
}

absl::Status Database::Run(string_view sql, Parameters parameters) {
  return Query(sql, parameters, [](const Row&) {});
}

absl::StatusOr<int64_t> Database::QueryInt(string_view sql, Parameters parameters) {
  int64_t value = 0;
  RETURN_IF_ERROR(Query(sql, parameters, [&](const Row& row) { value = row.Int(0); }));
  return value;
}

absl::Status Database::Within(Intent intent, absl::FunctionRef<absl::Status()> work) {
  RETURN_IF_ERROR(Begin(intent));
  absl::Status status = work();
  if (status.ok()) status = End(/*commit=*/true);
  // The rollback's own error is ignored, since some errors have already rolled the transaction
  // back.
  if (!status.ok()) End(/*commit=*/false).IgnoreError();
  return status;
}

}  // namespace uptier
