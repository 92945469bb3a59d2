// What the gRPC services have in common.

#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_replace.h"
#include "absl/synchronization/notification.h"
#include "base/endpoint.h"
#include "base/os/certificates.h"
#include "service/api/authorizer.h"
#include "service/api/parts.h"
#include "service/rpc/acceptor.h"
#include "service/rpc/grpc_status.h"
#include "service/rpc/streams.h"

namespace uptier {

// The state that the gRPC services share, and the steps that each call goes through.
struct RpcPort {
  const api::Parts& parts;
  Authorizer& authorizer;
  Streams watches;
  Streams streams_with_threads;  // All the other streams.
  absl::Notification closing;
  std::optional<Acceptor> acceptor;

  static Credentials CredentialsOf(const grpc::ServerContextBase& context) {
    Credentials credentials;
    const auto& metadata = context.client_metadata();
    if (const auto header = metadata.find("authorization"); header != metadata.end()) {
      credentials.authorization.assign(header->second.begin(), header->second.end());
    }
    if (const auto peer = context.auth_context(); peer != nullptr && peer->IsPeerAuthenticated()) {
      for (const grpc::string_ref& name : peer->FindPropertyValues("x509_common_name")) {
        credentials.certificate_name.assign(name.begin(), name.end());
      }
      for (const grpc::string_ref& name :
           peer->FindPropertyValues("x509_subject_alternative_name")) {
        if (name.starts_with(kNodeUriPrefix)) credentials.node_uri.assign(name.begin(), name.end());
      }
    }
    return credentials;
  }

  // Returns the client, which gRPC spells as in "ipv6:%5B::1%5D:50000".
  static Acceptor::Client ClientOf(const grpc::ServerContextBase& context) {
    const std::string peer = context.peer();
    const Endpoint client = Endpoint::Parse(absl::StrReplaceAll(peer.substr(peer.find(':') + 1),
                                                                {{"%5B", "["}, {"%5D", "]"}}))
                                .value_or(Endpoint());
    return {IpAddress::TryParse(client.host).value_or(IpAddress()), client.port};
  }

  // Runs `work` through the Authorizer.
  grpc::Status Run(const grpc::ServerContextBase& context,
                   absl::FunctionRef<absl::Status(const Caller&)> work,
                   Authorizer::Call call = Authorizer::Call::kUnary) {
    const Acceptor::Client client = ClientOf(context);
    const auto claim_and_work = [&](const Caller& caller) {
      if (acceptor) acceptor->Claim(client, caller.party());
      return work(caller);
    };
    return ToGrpc(authorizer.Run(
        "grpc", CredentialsOf(context), [&] { return client.first.ToString(); }, claim_and_work,
        call));
  }

  // Counts the call among `streams`. It is then cancelled if it stalls or its token is revoked.
  absl::StatusOr<std::unique_ptr<Streams::Ticket>> OpenStream(grpc::ServerContextBase& context,
                                                              const Caller& caller,
                                                              Streams& streams) const {
    // The token is checked here too, since a reporter that sends nothing never reaches Check.
    return streams.Open(caller.subject, [&, credentials = CredentialsOf(context)](bool stalled) {
      if (stalled || absl::IsUnauthenticated(authorizer.Identify(credentials).status()))
        context.TryCancel();
    });
  }

  // Returns an error if a stream must end: it is cancelled, the port is closing, or its credentials
  // no longer hold.
  absl::Status Check(const grpc::ServerContextBase& context) const {
    if (context.IsCancelled()) return absl::CancelledError();
    if (closing.HasBeenNotified()) {
      return absl::UnavailableError("the server is closing this port: reconnect");
    }
    return authorizer.Identify(CredentialsOf(context)).status();
  }
};

}  // namespace uptier
