// Writes JSON with the nesting of the code.
//
//   JsonWriter json;
//   json.Object([&] {
//     json.Field("name", "IAD");
//     json.Array("tiers", [&] { json.Value(1); });
//   });
//   Send(json.text());

#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include "base/status.h"
#include "rapidjson/stringbuffer.h"
#include "rapidjson/writer.h"

namespace uptier {

class JsonWriter {
 public:
  void Object(const std::invocable auto& write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }

  void Array(const std::invocable auto& write_values) {
    writer_.StartArray();
    write_values();
    writer_.EndArray();
  }

  void Object(string_view key, const std::invocable auto& write_fields) {
    Key(key);
    Object(write_fields);
  }

  void Array(string_view key, const std::invocable auto& write_values) {
    Key(key);
    Array(write_values);
  }

  void Field(string_view key, const auto& value) {
    Key(key);
    Value(value);
  }

  void List(string_view key, const auto& values) {
    Array(key, [&] {
      for (const auto& value : values) Value(value);
    });
  }

  void Key(string_view key) { Value(key); }

  void Value(string_view text) { writer_.String(text.empty() ? "" : text.data(), text.size()); }
  void Value(std::same_as<bool> auto flag) { writer_.Bool(flag); }
  void Value(std::floating_point auto number) { writer_.Double(number); }
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  void Value(T number) {
    writer_.Int64(static_cast<int64_t>(number));
  }
  void Null() { writer_.Null(); }

  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace uptier
