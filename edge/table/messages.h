// The headers that go to a peer, to an origin, and back to a peer.

#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "edge/table/route.h"

namespace uptier::table {

// A list of fields that is being made. It points into the fields that it was made from.
class Message {
 public:
  // Adds a line, unless `value` is empty.
  void Add(string_view name, string_view value) {
    if (!value.empty()) fields_.push_back({Text(name), Text(value)});
  }
  void Add(const uptier_field& field) { fields_.push_back(field); }

  // Returns a view of `text` that lasts as long as the message.
  string_view Keep(std::string text) { return kept_.emplace_front(std::move(text)); }

  void set_url(string_view url) { url_ = url; }
  uptier_message view() const { return {Text(url_), ListOf(fields_)}; }

 private:
  string_view url_;
  std::vector<uptier_field> fields_;
  std::forward_list<std::string> kept_;
};

// Return what to send to the route's current hop, given what the cache would send.
Message ToPeer(const Request& request, const Route& route, string_view url, Fields fields);
Message ToOrigin(const Request& request, string_view url, Fields fields);

// Returns the fields to add to a reply to the peer that sent `request`.
Message BackToPeer(const Request& request, const uptier_reply& reply);

}  // namespace uptier::table
