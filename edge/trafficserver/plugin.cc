// uptier's plugin for Traffic Server: its entry point, and the hooks that it passes on.
//
// A Transaction follows each request for a registered hostname, and its Fetch tries the hops.
// Traffic Server itself still stores objects, connects, and moves every body.

#include <ts/ts.h>

#include <memory>
#include <string>

#include "edge/trafficserver/agent_protocol.h"
#include "edge/trafficserver/agent_request.h"
#include "edge/trafficserver/transaction.h"

namespace uptier::trafficserver {
namespace {

constexpr int kMisdirected = 421;

// These are set once, before any request. The loader is never freed, as threads outlast `main`.
NodeLoader* loader;
TSCont transaction_hook;
int transaction_slot;

void AddHooks(TSHttpTxn txn, std::initializer_list<TSHttpHookID> ids) {
  for (const TSHttpHookID id : ids) TSHttpTxnHookAdd(txn, id, transaction_hook);
}

std::string HostnameOf(const Header& message) {
  std::string hostname(message.host());
  if (hostname.ends_with('.')) hostname.pop_back();
  std::ranges::transform(hostname, hostname.begin(), table::Lower);
  return hostname;
}

// Returns the status with which to refuse the request, or 0.
int ReadRequest(TSHttpTxn txn) {
  Header message(txn, TSHttpTxnClientReqGet);
  if (!message.exists()) return 0;
  const std::string hostname = HostnameOf(message);
  if (hostname == kAgentHost && IsLocal(txn)) {
    AnswerAgent(txn, *loader);
    return 0;
  }
  std::shared_ptr<const Node> node = loader->current();
  Transaction* transaction =
      node == nullptr ? nullptr
                      : Transaction::Begin(txn, std::move(node), message, hostname).release();
  if (transaction == nullptr) {
    AddHooks(txn, {TS_HTTP_SEND_RESPONSE_HDR_HOOK});
    return hostname == kSitesHost ? kMisdirected : 0;
  }
  TSUserArgSet(txn, transaction_slot, transaction);
  // These run before the hooks of a remap rule's plugins.
  AddHooks(txn, {TS_HTTP_POST_REMAP_HOOK, TS_HTTP_READ_RESPONSE_HDR_HOOK,
                 TS_HTTP_SEND_RESPONSE_HDR_HOOK, TS_HTTP_TXN_CLOSE_HOOK});
  if (transaction->skips_rules()) AddHooks(txn, {TS_HTTP_PRE_REMAP_HOOK});
  return transaction->OnReadRequest(message);
}

// A site that has left the plan may still have objects in the cache.
void HideStamp(TSHttpTxn txn) {
  Header reply(txn, TSHttpTxnClientRespGet);
  if (reply.exists() && !reply.Value("Uptier-Stamp").empty()) reply.RemoveIf(IsBetweenTiers);
}

// Returns the status with which to refuse the request, or 0.
int Dispatch(TSHttpTxn txn, TSEvent event, Transaction* transaction) {
  switch (event) {
    case TS_EVENT_HTTP_PRE_REMAP:
      transaction->OnPreRemap();
      break;
    case TS_EVENT_HTTP_POST_REMAP:
      // These run after the hooks of a remap rule's plugins.
      AddHooks(txn, {TS_HTTP_CACHE_LOOKUP_COMPLETE_HOOK, TS_HTTP_OS_DNS_HOOK,
                     TS_HTTP_SEND_REQUEST_HDR_HOOK});
      return transaction->OnPostRemap();
    case TS_EVENT_HTTP_CACHE_LOOKUP_COMPLETE:
      return transaction->OnLookup();
    case TS_EVENT_HTTP_SEND_REQUEST_HDR:
      transaction->OnSendRequest();
      break;
    case TS_EVENT_HTTP_READ_RESPONSE_HDR:
      transaction->OnReply();
      break;
    case TS_EVENT_HTTP_SEND_RESPONSE_HDR:
      transaction->OnSendReply();
      break;
    case TS_EVENT_HTTP_TXN_CLOSE:
      transaction->OnClose();
      delete transaction;
      break;
    default:
      break;
  }
  return 0;
}

// A connection that fails at once is taken out of the poll set only after the hooks that follow
// have returned. By then its descriptor would be the next connection's, which would get no events.
void ContinueLater(TSHttpTxn txn) {
  TSCont later = TSContCreate(
      [](TSCont self, TSEvent /*event*/, void* /*data*/) {
        auto* waiting = static_cast<TSHttpTxn>(TSContDataGet(self));
        TSContDestroy(self);
        TSHttpTxnReenable(waiting, TS_EVENT_HTTP_CONTINUE);
        return 0;
      },
      TSMutexCreate());
  TSContDataSet(later, txn);
  TSContScheduleOnThread(later, 0, TSEventThreadSelf());
}

int OnTransactionEvent(TSCont /*hook*/, TSEvent event, void* data) {
  auto* txn = static_cast<TSHttpTxn>(data);
  int refusal = 0;
  auto* transaction = static_cast<Transaction*>(TSUserArgGet(txn, transaction_slot));
  if (event == TS_EVENT_HTTP_READ_REQUEST_HDR) {
    refusal = ReadRequest(txn);
  } else if (transaction == nullptr) {
    HideStamp(txn);
  } else if (event != TS_EVENT_HTTP_OS_DNS) {
    refusal = Dispatch(txn, event, transaction);
  } else if (transaction->OnDns()) {
    ContinueLater(txn);
    return 0;
  }
  if (refusal != 0) TSHttpTxnStatusSet(txn, static_cast<TSHttpStatus>(refusal));
  TSHttpTxnReenable(txn, refusal != 0 ? TS_EVENT_HTTP_ERROR : TS_EVENT_HTTP_CONTINUE);
  return 0;
}

// An outgoing connection is to a peer if it asks an enrolled address for the name of its PoP.
bool IsToPeer(const Node& node, TSVConn connection, const SSL* tls) {
  const char* name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name);
  return name != nullptr &&
         uptier_trusts(node.table.get(), TSNetVConnRemoteAddrGet(connection), Text(name));
}

int OnHandshakeEvent(TSCont /*hook*/, TSEvent event, void* data) {
  auto* connection = static_cast<TSVConn>(data);
  auto* tls = reinterpret_cast<SSL*>(TSVConnSslConnectionGet(connection));
  if (const std::shared_ptr<const Node> node = loader->current(); node && node->tls && tls) {
    if (event == TS_EVENT_VCONN_OUTBOUND_START) {
      if (IsToPeer(*node, connection, tls)) node->tls->Present(tls);
    } else if (PortOf(TSNetVConnLocalAddrGet(connection)) == node->tier_port) {
      node->tls->Present(tls);
      node->tls->RequirePeer(tls);
    }
  }
  TSVConnReenable(connection);
  return 0;
}

void Start(const char* state) {
  loader = new NodeLoader(state);
  // The agent may have yet to run. It asks every few seconds, and the files are then read again.
  if (const std::string problem = loader->Refresh(); !problem.empty())
    TSError("[uptier] %s", problem.c_str());
  transaction_hook = TSContCreate(OnTransactionEvent, nullptr);
  TSHttpHookAdd(TS_HTTP_READ_REQUEST_HDR_HOOK, transaction_hook);
  TSCont handshake_hook = TSContCreate(OnHandshakeEvent, nullptr);
  TSHttpHookAdd(TS_SSL_CERT_HOOK, handshake_hook);
  TSHttpHookAdd(TS_VCONN_OUTBOUND_START_HOOK, handshake_hook);
}

}  // namespace
}  // namespace uptier::trafficserver

// NOLINTNEXTLINE(modernize-avoid-c-arrays): Traffic Server declares it.
void TSPluginInit(int argc, const char* argv[]) {
  namespace plugin = uptier::trafficserver;
  const TSPluginRegistrationInfo info = {"uptier", "uptier", ""};
  if (TSPluginRegister(&info) != TS_SUCCESS ||
      TSUserArgIndexReserve(TS_USER_ARGS_TXN, "uptier", "", &plugin::transaction_slot) !=
          TS_SUCCESS) {
    TSError("[uptier] cannot register the plugin");
  } else if (argc != 2 || argv[1][0] != '/') {
    TSError("[uptier] plugin.config must give uptier.so one argument: the agent's state folder");
  } else {
    plugin::Start(argv[1]);
  }
}
