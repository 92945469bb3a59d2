// The operator's nginx configuration, as a tree of directives.

#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/status.h"

namespace uptier::edge {

struct Directive {
  std::string name;
  std::vector<std::string> arguments;  // Without their quotes.
  std::vector<Directive> block;
  std::string place;  // FILE:LINE

  string_view first() const { return arguments.empty() ? string_view() : arguments.front(); }
};

struct NginxConfig {
  // The main file, with each `include` replaced by what it includes.
  Directive root;
  std::vector<std::string> files;
  std::set<std::string> searched;  // The folders in which a new file could be included.

  // Reads the output of `nginx -T`, which has already checked the syntax. The rendered http.conf is
  // left out.
  static NginxConfig Parse(string_view dump);

  // Returns every directive called `name`, at any depth.
  std::vector<const Directive*> All(string_view name) const;
};

// One block, with the blocks around it. It points into an NginxConfig.
class Scope {
 public:
  // Returns the scope of each block in `config`.
  static std::vector<Scope> AllIn(const NginxConfig& config);

  const Directive& block() const { return *levels_.back()->block; }

  // Returns the nearest block called `name`, which may be this one, or null.
  const Directive* Enclosing(string_view name) const;

  // Returns the directives called `name` that apply here. Those of an inner block cancel all those
  // of the outer ones.
  std::vector<const Directive*> Effective(string_view name) const;

  // Returns the block that has the Effective directives called `name`, or null.
  const Directive* Declaring(string_view name) const;

  // Returns the first argument of the last Effective directive, or `otherwise` if there is none.
  string_view Value(string_view name, string_view otherwise = "") const;

 private:
  struct Level {
    const Directive* block;
    std::multimap<string_view, const Directive*> by_name;
  };

  static std::shared_ptr<const Level> LevelOf(const Directive& block);

  std::vector<std::shared_ptr<const Level>> levels_;  // Outermost first.
};

}  // namespace uptier::edge
