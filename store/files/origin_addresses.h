// Turns an origin's DNS names into addresses that the fleet may connect to.

#pragma once

#include <set>
#include <span>
#include <string>

#include "base/net/resolver.h"
#include "model/address_guard.h"
#include "model/named_origin.h"

namespace uptier {

// Returns an error if a member is, or resolves to, an address that `guard` refuses, or if `answers`
// has a member's name with no address. A webhook URL with a literal address is checked too.
absl::Status CheckAddresses(const Registration& registration, const DnsAnswers& answers,
                            const AddressGuard& guard);

// Updates the origin's resolved addresses and `resolve_error` from `answers`. A name that fails to
// resolve, or that now has only addresses which `guard` refuses, keeps the addresses that it had.
void AdoptAnswers(const DnsAnswers& answers, const AddressGuard& guard, NamedOrigin& origin);

std::set<std::string> DnsNamesOf(std::span<const Registration> registrations);

}  // namespace uptier
