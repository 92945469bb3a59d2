// The sections of an explanation, each a list of short paragraphs.

#pragma once

#include <string>
#include <vector>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"

namespace uptier {

using Paragraphs = std::vector<std::string>;

Paragraphs Addresses(const Explanation& why, const Plan& plan);
Paragraphs Reasons(const Explanation& why, const Plan& plan);
Paragraphs Alternatives(const Explanation& why, const Plan& plan);
Paragraphs Advice(const Explanation& why, const Plan& plan);

}  // namespace uptier
