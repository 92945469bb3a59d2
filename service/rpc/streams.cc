#include "service/rpc/streams.h"

namespace uptier {

Streams::Ticket::~Ticket() {
  const absl::MutexLock lock(&streams_.mutex_);
  streams_.open_.erase(this);
  if (--streams_.owned_[owner_] == 0) streams_.owned_.erase(owner_);
}

absl::StatusOr<std::unique_ptr<Streams::Ticket>> Streams::Open(const std::string& owner,
                                                               Inspector inspect) {
  const absl::MutexLock lock(&mutex_);
  if (open_.size() >= limit_ || (!owner.empty() && owned_[owner] > limit_ / 4))
    return absl::ResourceExhaustedError("too many streams are open: see limits.max_streams");
  std::unique_ptr<Ticket> ticket(new Ticket(*this, owner, std::move(inspect)));
  open_.insert(ticket.get());
  ++owned_[owner];
  return ticket;
}

void Streams::CheckAll() {
  const absl::MutexLock lock(&mutex_);
  for (Ticket* ticket : open_) {
    Ticket::State seen = Ticket::State::kWriting;
    ticket->state_.compare_exchange_strong(seen, Ticket::State::kWritingAtLastCheck);
    ticket->inspect_(seen == Ticket::State::kWritingAtLastCheck);
  }
}

}  // namespace uptier
