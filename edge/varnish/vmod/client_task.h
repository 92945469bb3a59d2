// One request on Varnish's client side, from vcl_recv to vcl_deliver. uptier.vcc says when each of
// the methods is called.

#pragma once

#include <string>

#include "edge/varnish/vmod/node.h"
#include "edge/varnish/vmod/purge_filter.h"

namespace uptier::vmod {

// Not thread-safe.
class ClientTask {
 public:
  explicit ClientTask(Node& node) : node_(node) {}
  void End(const vrt_ctx& context);

  bool AdmitsClient(const vrt_ctx& context) { return (refusal_ = FromClient(context)) == 0; }
  bool AdmitsPeer(const vrt_ctx& context) { return (refusal_ = FromPeer(context)) == 0; }
  int refusal() const { return refusal_; }
  void Hash(const vrt_ctx& context);
  void Miss(const vrt_ctx& context);
  bool FallsBack(const vrt_ctx& context);
  bool Resumes();
  void Deliver(const vrt_ctx& context);
  void Synth(const vrt_ctx& context);

 private:
  // Where a request is on its way to a soft-purged object, after a failed revalidation.
  enum class Fallback : uint8_t { kNone, kRestarting, kLookingUp, kDone };

  // Each returns the status to refuse the request with, or 0.
  int FromClient(const vrt_ctx& context);
  int FromPeer(const vrt_ctx& context);
  int Admit(const vrt_ctx& context);

  uptier_provenance ProvenanceOf(const req& client, Fields stored) const;
  // Notes how the request is answered, and says so in the reply and the log.
  void NoteAnswer(req& client, uptier_lookup lookup, string_view fetch);
  uptier_lookup LookupOf(const req& client) const;
  void ReplyToPeer(http& reply, int status, uptier_provenance provenance, Fields stored);

  Node& node_;
  // If the operator's VCL restarts a peer's request, that goes on as a client's. The peer still
  // gets the reply, so there are then both.
  Request peers_;
  Request clients_;
  uptier_request* current_ = nullptr;  // One of the two, or null if no site applies.
  int refusal_ = 0;

  uptier_answer answer_ = {};
  std::string fetch_;  // What `answer_` points to.

  PurgeFilter filter_;
  bool has_missed_ = false;
  Fallback fallback_ = Fallback::kNone;
};

}  // namespace uptier::vmod
