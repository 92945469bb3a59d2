// Turns an origin's DNS names into addresses that the fleet may connect to.

#pragma once

#include <set>
#include <span>
#include <string>

#include "base/net/resolver.h"
#include "model/address_guard.h"
#include "model/named_origin.h"

namespace uptier {

// Refuses a member that is, or resolves to, an address that the guard refuses, and one whose name
// is among `answers` with no address.
absl::Status CheckAddresses(const Registration& registration, const DnsAnswers& answers,
                            const AddressGuard& guard);

// Takes in those of `answers` that concern the origin. A name that fails, or that now leads only
// where the guard refuses, keeps the addresses that it had.
void AdoptAnswers(const DnsAnswers& answers, const AddressGuard& guard, NamedOrigin& origin);

std::set<std::string> DnsNamesOf(std::span<const Registration> registrations);

}  // namespace uptier
