// Synthetic plans as an edge receives them, written in protobuf's text format.

#pragma once

#include <string>

#include "edge/held_plan.h"
#include "edge/render/view.h"

namespace uptier::edge {

// The fleet as FRA is told it: the nodes fra-1, sin-1 and hkg-1, at 198.51.100.1 to .3.
extern const char kFleetText[];

// Returns the text of the site ZONE.example, with the further fields in `rest`.
std::string SiteText(string_view zone, string_view rest);

// Fails the test if `text` does not parse.
void ParseText(const std::string& text, google::protobuf::Message& message);

template <typename Message = v1::WatchResponse>
Message FromText(const std::string& text) {
  Message message;
  ParseText(text, message);
  return message;
}

// Returns the plan after one update.
HeldPlan HeldPlanOf(const std::string& update);

// Returns fra-1's view of kFleetText and `sites`. Fails the test if there is a warning.
View ViewFrom(const std::string& sites);

}  // namespace uptier::edge
