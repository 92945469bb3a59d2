// The parts of the service that each group of API handlers may use.
//
// A handler's first parameter is its group's struct, so it cannot reach any other part. Parts is
// all of the groups in one, and converts to whichever a handler takes:
//
//   const api::Parts& parts = service.api_parts();
//   RETURN_IF_ERROR(api::SetHint(parts, caller, request, response));  // It gets the HintParts.

#pragma once

#include "absl/synchronization/notification.h"
#include "base/latest.h"

namespace uptier {

class Clock;
class DnsUpdater;
class FeedRefresher;
class HealthController;
class LastError;
class Metrics;
class NodeStatusTable;
class OriginFailoverExecutor;
class PlanFeed;
class Planner;
class ProbeAssignments;
class Publisher;
class Replica;
class ReportRelay;
class SampleBuffer;
class Store;
class TrafficJournal;
class ZoneMirror;
struct Setup;

namespace api {

// Reads the current plan, and changes nothing.
struct QueryParts {
  const PlanFeed& plan_feed;
  const Latest<const Setup>& setup;
};

// Sends changes of the plan to agents, edges and contours.
struct WatchParts {
  const PlanFeed& plan_feed;
  Publisher& publisher;
  Metrics& metrics;
};

// Reads and edits zones' hints and settings.
struct HintParts {
  Store& store;
  Publisher& publisher;
  const Latest<const Setup>& setup;
  const Clock& clock;
};

// Reads, edits and purges named origins.
struct OriginParts {
  Store& store;
  Publisher& publisher;
  HealthController& health_controller;
  const NodeStatusTable& node_statuses;
  const Latest<const Setup>& setup;
  const Clock& clock;
};

// Reads and edits the operator's state: pins, drains, nodes and the cut-over.
struct OperatorParts {
  Planner& planner;
  Publisher& publisher;
  const NodeStatusTable& node_statuses;
  const Clock& clock;
};

// Applies and exports manifests.
struct ManifestParts {
  Publisher& publisher;
  const Latest<const Setup>& setup;
  const Clock& clock;
};

// Runs one of the leader's jobs ahead of its time.
struct JobParts {
  Store& store;
  Planner& planner;
  Publisher& publisher;
  FeedRefresher& feeds;
  const Latest<const Setup>& setup;
  const Clock& clock;
  const absl::Notification& stopping;
};

// Lists versions, moves, events and the audit log.
struct HistoryParts {
  Store& store;
};

// Creates, revokes and lists tokens.
struct TokenParts {
  Store& store;
  Replica& replica;
  const Latest<const Setup>& setup;
  const Clock& clock;
};

// Tells agents what to probe and check, and takes their reports.
struct AgentParts {
  Store& store;
  Publisher& publisher;
  HealthController& health_controller;
  ProbeAssignments& probe_assignments;
  ReportRelay& relay;
  const Latest<const Setup>& setup;
  const Clock& clock;
  const absl::Notification& stopping;
};

// Takes probe samples.
struct ProbeParts {
  SampleBuffer& sample_buffer;
  Metrics& metrics;
  const Clock& clock;
};

// Takes and sums the traffic that nodes count.
struct TrafficParts {
  Store& store;
  TrafficJournal& traffic_journal;
  const PlanFeed& plan_feed;
  const Clock& clock;
};

// Reports on the whole service, and so sees most of it.
struct StatusParts {
  const Store& store;
  const Planner& planner;
  const Publisher& publisher;
  const SampleBuffer& sample_buffer;
  const FeedRefresher& feeds;
  const Replica& replica;
  HealthController& health_controller;
  const NodeStatusTable& node_statuses;
  const OriginFailoverExecutor& origin_failover;
  const DnsUpdater& dns;
  const ZoneMirror& mirror;
  const Metrics& metrics;
  const LastError& reload_error;
  const Latest<const Setup>& setup;
  const Clock& clock;
  const absl::Notification& stopping;
};

struct Parts : QueryParts,
               WatchParts,
               HintParts,
               OriginParts,
               OperatorParts,
               ManifestParts,
               JobParts,
               HistoryParts,
               TokenParts,
               AgentParts,
               ProbeParts,
               TrafficParts,
               StatusParts {};

}  // namespace api
}  // namespace uptier
