#include "edge/table/node.h"

#include <unistd.h>

#include <chrono>
#include <ctime>

#include "edge/table/records.h"

using uptier::table::Address;
using uptier::table::View;

uptier_node::uptier_node(const uptier_settings& given)
    : settings([settings = given]() mutable {
        settings.state = settings.bind_address = {};
        return settings;
      }()),
      bypass_mark(std::string(View(given.state)) + "/bypass"),
      bind_address(Address::Parse(View(given.bind_address))),
      table(std::string(View(given.state)),
            [log = given.log](const std::string& message) {
              if (log != nullptr) log(message.c_str());
            }),
      counters(std::string(View(given.state))) {
  counters.Map();
}

int64_t uptier_node::NowMs() const {
  if (settings.now_ms != nullptr) return settings.now_ms();
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

int64_t uptier_node::UnixSeconds() const {
  return settings.now_ms != nullptr ? settings.now_ms() / 1000 : std::time(nullptr);
}

bool uptier_node::IsBypassed() const { return access(bypass_mark.c_str(), F_OK) == 0; }

namespace uptier::table {
namespace {

// The client chooses what a wildcard matches, and that goes into headers, keys and TLS.
bool IsHostname(string_view name) {
  constexpr size_t kMostBytes = 253;
  return name.size() <= kMostBytes && name.find("..") == string_view::npos &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == string_view::npos;
}

}  // namespace

FoundSite FindSite(const Snapshot& table, string_view hostname) {
  if (hostname.starts_with('.')) return {};
  for (size_t first = 0; first < hostname.size(); first = hostname.find('.', first + 1)) {
    const string_view name = hostname.substr(first);
    if (const string_view record = table.Find(SiteRecord::Key(name)); !record.empty())
      return {name, record};
    if (first == 0 && !IsHostname(hostname)) break;
  }
  return {};
}

}  // namespace uptier::table
