// Answers the agent, as agent_protocol.h describes.

#pragma once

#include <ts/ts.h>

#include "edge/trafficserver/node.h"

namespace uptier::trafficserver {

// Returns whether a request came from this machine.
bool IsLocal(TSHttpTxn txn);

// Takes over a request that has just been read. `loader` must outlive it.
void AnswerAgent(TSHttpTxn txn, NodeLoader& loader);

}  // namespace uptier::trafficserver
