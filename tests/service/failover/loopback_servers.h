// A customer's webhook, and the loopback server that it and the tests' name server are built on.

#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/synchronization/mutex.h"
#include "base/net/listener.h"
#include "tests/support/scripted_server.h"
#include "tests/support/service/test_service.h"

namespace uptier {

// Passes each connection to `serve`, on a thread of its own, and then closes the connection.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::function<void(int fd)> serve)
      : thread_([this, serve = std::move(serve)] {
          for (int fd = 0; (fd = accept(listener_.fd, nullptr, nullptr)) >= 0; close(fd)) serve(fd);
        }) {}

  ~LoopbackServer() {
    shutdown(listener_.fd, SHUT_RDWR);
    thread_.join();
    close(listener_.fd);
  }

  const Endpoint& endpoint() const { return listener_.endpoint; }

 private:
  const Listener listener_ = OpenListener("test", {"127.0.0.1", 0}).value();
  std::thread thread_;
};

inline std::string ReceiveBytes(int fd, size_t count) {
  std::string bytes(count, '\0');
  return recv(fd, bytes.data(), count, MSG_WAITALL) == std::ssize(bytes) ? bytes : "";
}

// Keeps each call, and answers it with `status`.
class TestWebhook {
 public:
  struct Call {
    std::string head;
    JsonReply json;

    std::string Header(const std::string& name) const {
      const size_t line = head.find("\r\n" + name + ": ");
      if (line == std::string::npos) return "";
      const size_t value = line + name.size() + 4;
      return head.substr(value, head.find('\r', value) - value);
    }
  };

  std::string Url(string_view host = "127.0.0.1") const {
    return absl::StrCat("http://", host, ":", server_.endpoint().port, "/fence");
  }

  std::vector<Call> calls() const {
    const absl::MutexLock lock(&mutex_);
    return calls_;
  }

  std::vector<std::string> Types() const {
    std::vector<std::string> types;
    for (const Call& call : calls()) types.push_back(call.json["/type"]);
    return types;
  }

  std::atomic<int> status = 204;

 private:
  void Serve(int fd) {
    Call call;
    for (char byte = 0; !call.head.ends_with("\r\n\r\n") && read(fd, &byte, 1) == 1;)
      call.head += byte;
    if (size_t size = 0; absl::SimpleAtoi(call.Header("Content-Length"), &size))
      call.json.body = ReceiveBytes(fd, size);
    const absl::MutexLock lock(&mutex_);
    calls_.push_back(call);
    const std::string reply = Reply(status);
    send(fd, reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  mutable absl::Mutex mutex_;
  std::vector<Call> calls_;
  LoopbackServer server_{[this](int fd) { Serve(fd); }};
};

}  // namespace uptier
