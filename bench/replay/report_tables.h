// A report as titled tables, which the terminal and the web page both show.

#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "bench/replay/replay.h"

namespace uptier::replay {

struct Section {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  std::string note;
};

// Returns a line such as "18 rounds, 32 PoPs and 150 origins."
std::string Summary(const Report& report);
std::vector<Section> Sections(const Report& report);

void PrintTables(const Report& report, std::ostream& out);
std::string ReportJson(const Report& report);

// Returns one HTML page, with its plots inline. The page loads nothing and runs no script.
std::string ReportHtml(const Report& report);

}  // namespace uptier::replay
