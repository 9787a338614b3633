#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/local_socket.hpp"

namespace t2s::test {
namespace {

using namespace std::chrono_literals;

const std::string key = std::string(some_guid_text) + "1A";
// The caller's address is the first of `_after@4`, and so lies just past a call in the function before.
const std::string named = "ntdll!?;app::Engine<int>::run;solve 8000000\n";
const std::string convert = "t2s in/t.etl --format folded -o - --to 9ms ";

// Gives every request the same answer; an empty one is silence.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::string answer)
      : answer_(std::move(answer)), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "server") {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address_;
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    REQUIRE((::bind(descriptor(), address, size) == 0 && ::listen(descriptor(), 8) == 0 &&
             ::getsockname(descriptor(), address, &size) == 0));
    thread_ = std::thread([this] { serve(); });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    stopping_ = true;
    thread_.join();
  }

  [[nodiscard]] std::string url() const { return formatted("http://127.0.0.1:{}/s", ntohs(address_.sin_port)); }
  std::vector<std::string> requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  [[nodiscard]] int descriptor() const { return static_cast<int>(socket_.handle()); }

  void serve() {
    while (!stopping_) {
      if (answer_.empty()) std::this_thread::sleep_for(10ms);
      if (answer_.empty() || !wait_readable(socket_, 10ms)) continue;
      File client(::accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "client");
      std::string request(4096, '\0');
      request.resize(client.read(request));
      const std::lock_guard lock(mutex_);
      requests_.push_back(request.substr(0, request.find(" HTTP")));
      client.write(answer_);
    }
  }

  std::string answer_;
  File socket_;
  sockaddr_in address_{};
  std::mutex mutex_;
  std::vector<std::string> requests_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

std::string http(int status, const std::string& body) {
  return formatted("HTTP/1.1 {} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}", status, body.size(), body);
}

std::string trace_with_pdb(std::string_view name) {
  EtlBuilder trace;
  trace.image(EtlBuilder::load, 10, 0x10000, "a.dll").pdb(10, 0x10000, some_guid, 26, name);
  trace.image(EtlBuilder::load, 10, 0x30000, "unsampled.dll").pdb(10, 0x30000, some_guid, 1, "unsampled.pdb");
  trace.image(EtlBuilder::load, 20, 0x10000, "other.dll").pdb(20, 0x10000, some_guid, 2, "other.pdb");
  return trace.at(9).sample_with_stack(10, 11, {0x11000}).sample_with_stack(20, 21, {0x11000}).finish();
}

}  // namespace

TEST_CASE("a PDB is found beside the trace, in folders and stores, and in the archive", "[symbols]") {
  const std::string deep = std::string(150, 'd') + "/" + std::string(150, 'e') + "/größe";
  for (const auto& [place, setting] : std::vector<std::pair<std::string, std::string>>{
           {"in/APP.pdb", ""},
           {deep + "/app.pdb", "--symbols " + deep},
           {"store/App.PDB/" + std::string(some_guid_text) + "1a/app.pdb", "--symbols 'none;srv*store'"},
           {"two/ap/app.pdb/" + key + "/app.pdb", "--symbols two"},
           {"cache/trace2speedscope/symbols/app.pdb/" + key + "/app.pdb",
            "--offline --symbols 'srv*http://127.0.0.1:1'"}}) {
    CAPTURE(place);
    Sandbox box;
    box.write("in/t.etl", etl_specimen());
    box.write(place, pdb_specimen());
    CHECK(box.run(convert + setting).out == named);
  }
  Sandbox box;
  box.write("in/t.etl", etl_specimen());
  box.write("env/app.pdb", pdb_specimen());
  CHECK(box.run("export _NT_SYMBOL_PATH=env; " + convert).out == named);
  box.write("in/t.etl", build_zip({{"t.etl", etl_specimen()}, {R"(symbols\app.pdb\x\app.pdb)", pdb_specimen()}}, true));
  CHECK(box.run(convert).out == named);
}

TEST_CASE("a PDB that does not fit is skipped with a warning, and gives no name", "[symbols]") {
  for (const auto& [bytes, cause] :
       std::vector<std::pair<std::string, std::string>>{{build_pdb(25, {{0x1000, 0x100, "wrong"}}), "another build"},
                                                        {"BSJB....", "portable"},
                                                        {pdb_specimen().substr(0, 900), "cut off"}}) {
    Sandbox box;
    box.write("in/t.etl", etl_specimen());
    box.write("in/app.pdb", bytes);
    const Ran ran = box.run(convert + "--strict");
    CHECK(ran.out == "ntdll!?;app!?;app!? 8000000\n");
    CHECK_THAT(ran.err, has(cause) && has("no symbols for app"));
  }
}

TEST_CASE("a download is checked and cached, so that a second run needs no network", "[symbols]") {
  LoopbackServer server(http(200, pdb_specimen()));
  Sandbox box;
  box.write("in/t.etl", etl_specimen());
  const std::string line = convert + "--symbols 'srv*mine*" + server.url() + "'";
  CHECK_THAT(box.run(line + " --offline").out, has("app!?"));
  CHECK(server.requests().empty());
  CHECK(box.run(line).out == named);
  CHECK(box.run(line).out == named);
  CHECK(server.requests() == std::vector<std::string>{"GET /s/app.pdb/" + key + "/app.pdb"});
  CHECK(list_folder(box.path("mine/app.pdb/" + key)) == std::vector<std::string>{"app.pdb"});
}

TEST_CASE("only what the selection needs is asked for, a miss only once, and a name cannot steer", "[symbols]") {
  LoopbackServer server(http(404, "no"));
  Sandbox box;
  const std::string line = convert + "--process 10 --symbols 'srv*mine*" + server.url() + "'";
  box.write("in/t.etl", trace_with_pdb(R"(..\../-o $(x) [1-9]&%.pdb)"));
  CHECK(box.run(line).status == 0);
  CHECK(box.run(line).status == 0);
  const std::string encoded = "-o%20%24%28x%29%20%5B1-9%5D%26%25.pdb";
  CHECK(server.requests() == std::vector<std::string>{"GET /s/" + encoded + "/" + key + "/" + encoded});
  for (const char* name : {"..", "a?b.pdb", "c:x.pdb", "a\nb.pdb"}) {
    box.write("in/t.etl", trace_with_pdb(name));
    CHECK_THAT(box.run(line).err, has("no plain file name"));
  }
  CHECK(server.requests().size() == 1);
  CHECK(box.names() == std::vector<std::string>{"in", "mine"});
}

TEST_CASE("a server that fails, stalls or sends junk costs a warning", "[symbols]") {
  for (const auto& [answer, cause] :
       std::vector<std::pair<std::string, std::string>>{{http(500, ""), "HTTP status 500"},
                                                        {http(200, "<html>"), "not a PDB"},
                                                        {http(200, build_pdb(1, {})), "another build"},
                                                        {http(200, pdb_specimen()).substr(0, 700), "curl: (18)"},
                                                        {"", "curl: (28)"}}) {
    const LoopbackServer server(answer);
    const Sandbox box;
    Options options;
    options.symbols = {{server.url()}, box.path(), false, 1};
    const Loaded loaded = load_bytes(etl_specimen(), options);
    CHECK_THAT(loaded.messages(), has("could not get 1 PDB") && has(cause));
    CHECK_FALSE(loaded.damaged());
    CHECK(list_folder(box.path("app.pdb/" + key)).empty());
  }
}

}  // namespace t2s::test
