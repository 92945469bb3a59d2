#include "edge/trafficserver/agent_request.h"

#include "edge/table/address.h"
#include "edge/trafficserver/agent_protocol.h"
#include "edge/trafficserver/header.h"
#include "edge/trafficserver/transaction.h"

namespace uptier::trafficserver {
namespace {

struct AgentRequest {
  NodeLoader& loader;
  bool has_rule = false;
};

std::string ServerPorts() {
  TSMgmtString value = nullptr;
  if (TSMgmtStringGet("proxy.config.http.server_ports", &value) != TS_SUCCESS || value == nullptr)
    return "";
  std::string ports = value;
  TSfree(value);
  return ports;
}

void DescribeNode(TSHttpTxn txn, const AgentRequest& request) {
  // It is read once, since a reload of records.config changes the setting and opens no port.
  static const std::string ports = ServerPorts();
  Header reply(txn, TSHttpTxnClientRespGet);
  if (!reply.exists()) return;
  reply.SetStatus(TS_HTTP_STATUS_OK);
  reply.Add(kErrorField, request.loader.Refresh());
  if (const std::shared_ptr<const Node> node = request.loader.current()) {
    reply.Add(kVersionField, node->version);
    reply.Add(kTableField, std::to_string(uptier_plan_version(node->table.get())));
  }
  int can_store = 0;
  TSCacheReady(&can_store);
  reply.Add(kStorageField, can_store != 0 ? "1" : "0");
  reply.Add(kRuleField, request.has_rule ? "1" : "0");
  reply.Add(kPortsField, ports);
}

int OnAgentsEvent(TSCont hook, TSEvent event, void* data) {
  auto* txn = static_cast<TSHttpTxn>(data);
  auto* request = static_cast<AgentRequest*>(TSContDataGet(hook));
  if (event == TS_EVENT_HTTP_POST_REMAP) {
    request->has_rule = Header(txn, TSHttpTxnClientReqGet).host() == kSitesHost;
  } else if (event == TS_EVENT_HTTP_SEND_RESPONSE_HDR) {
    DescribeNode(txn, *request);
  } else {
    delete request;
    TSContDestroy(hook);
  }
  TSHttpTxnReenable(
      txn, event == TS_EVENT_HTTP_POST_REMAP ? TS_EVENT_HTTP_ERROR : TS_EVENT_HTTP_CONTINUE);
  return 0;
}

}  // namespace

bool IsLocal(TSHttpTxn txn) {
  const sockaddr* from = TSHttpTxnClientAddrGet(txn);
  const sockaddr* to = TSHttpTxnIncomingAddrGet(txn);
  const auto client = from == nullptr ? std::nullopt : table::Address::Of(*from);
  const auto server = to == nullptr ? std::nullopt : table::Address::Of(*to);
  return client && server && (client->ip == server->ip || client->Host().starts_with("127."));
}

void AnswerAgent(TSHttpTxn txn, NodeLoader& loader) {
  TSHttpTxnCntlSet(txn, TS_HTTP_CNTL_LOGGING_MODE, false);
  Header message(txn, TSHttpTxnClientReqGet);
  UseSitesRule(txn, message);
  TSCont hook = TSContCreate(OnAgentsEvent, nullptr);
  TSContDataSet(hook, new AgentRequest{loader});
  for (const TSHttpHookID id :
       {TS_HTTP_POST_REMAP_HOOK, TS_HTTP_SEND_RESPONSE_HDR_HOOK, TS_HTTP_TXN_CLOSE_HOOK})
    TSHttpTxnHookAdd(txn, id, hook);
}

}  // namespace uptier::trafficserver
