#include <algorithm>
#include <atomic>

#include "loopback_server.hpp"
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s::test {
namespace {

const std::string key = std::string(some_guid_text) + "1A";
// The caller's address is the first of `_after@4`, and so lies just past a call in the function before.
const std::string named = "ntdll!?;app::Engine<int>::run;solve 8000000\n";
const std::string convert = "t2s in/t.etl --format folded -o - --to 9ms ";

std::string trace_with_pdb(std::string_view name) {
  EtlBuilder trace;
  trace.image(EtlBuilder::load, 10, 0x10000, "a.dll").pdb(10, 0x10000, some_guid, 26, name);
  trace.image(EtlBuilder::load, 10, 0x30000, "unsampled.dll").pdb(10, 0x30000, some_guid, 1, "unsampled.pdb");
  trace.image(EtlBuilder::load, 20, 0x10000, "other.dll").pdb(20, 0x10000, some_guid, 2, "other.pdb");
  return trace.at(9).sample_with_stack(10, 11, {0x11000}).sample_with_stack(20, 21, {0x11000}).finish();
}

// Has the PDB at one path, and answers all others with that status.
LoopbackServer::Answer store_with(const std::string& path, int otherwise) {
  return [=](const std::string& request) {
    if (request.starts_with("GET /s/" + path + " ")) return http(200, pdb_specimen());
    const bool has_two_tiers = std::count(path.begin(), path.end(), '/') == 3;
    return http(has_two_tiers && request.starts_with("GET /s/index2.txt ") ? 200 : otherwise, "");
  };
}

std::string convert_with(const std::string& url) { return convert + "--symbols 'srv*mine*" + url + "'"; }

// A script that takes the name of a program.
void write_program(Sandbox& box, const std::string& name, const std::string& script) {
  box.write("bin/" + name, "#!/bin/sh\n" + script + "\n");
  box.run("chmod +x bin/" + name);
}

}  // namespace

TEST_CASE("a PDB is found beside the trace, in folders and stores, and in the archive", "[symbols]") {
  const std::string deep = std::string(150, 'd') + "/" + std::string(150, 'e') + "/größe";
  for (const auto& [path, setting] : std::vector<std::pair<std::string, std::string>>{
           {"in/APP.pdb", ""},
           {deep + "/app.pdb", "--symbols " + deep},
           {"store/App.PDB/" + std::string(some_guid_text) + "1a/app.pdb", "--symbols 'none;srv*store'"},
           {"two/ap/app.pdb/" + key + "/app.pdb", "--symbols two"},
           {"cache/trace2speedscope/symbols/app.pdb/" + key + "/app.pdb",
            "--offline --symbols 'srv*http://127.0.0.1:1'"}}) {
    CAPTURE(path);
    Sandbox box;
    box.write("in/t.etl", etl_specimen());
    box.write(path, pdb_specimen());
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
  CHECK(server.requests() == std::vector<std::string>{"GET /s/" + encoded + "/" + key + "/" + encoded,
                                                      "GET /s/" + encoded + "/" + to_lower(key) + "/" + encoded,
                                                      "GET /s/index2.txt"});
  for (const char* name : {"..", "a?b.pdb", "c:x.pdb", "a\nb.pdb"}) {
    box.write("in/t.etl", trace_with_pdb(name));
    CHECK_THAT(box.run(line).err, has("no plain file name"));
  }
  CHECK(server.requests().size() == 3);
  CHECK(box.names() == std::vector<std::string>{"in", "mine"});
}

TEST_CASE("a server that fails, stalls or sends junk costs a warning", "[symbols]") {
  for (const auto& [answer, cause] :
       std::vector<std::pair<std::string, std::string>>{{http(500, ""), "HTTP status 500"},
                                                        {http(401, ""), "HTTP status 401, so it may need a login"},
                                                        {http(403, ""), "HTTP status 403, so it may need a login"},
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

TEST_CASE("servers with two tiers or with keys in lower case are understood", "[symbols]") {
  const std::string lower = to_lower(key);
  for (const std::string& path : {"app.pdb/" + lower + "/app.pdb", "App.pdb/" + lower + "/App.pdb",
                                  "Ap/App.pdb/" + key + "/App.pdb", "ap/app.pdb/" + lower + "/app.pdb"}) {
    for (const int otherwise : {404, 403}) {
      CAPTURE(path, otherwise);
      const LoopbackServer server(store_with(path, otherwise));
      Sandbox box;
      box.write("in/t.etl", trace_with_pdb("App.pdb"));
      const Ran ran = box.run(convert_with(server.url()) + " --process 10");
      CHECK(ran.out == "[truncated];solve 1000000\n");
      CHECK_THAT(ran.err, !has("warning"));
      CHECK(list_folder(box.path("mine/App.pdb/" + key)) == std::vector<std::string>{"App.pdb"});
    }
  }
}

TEST_CASE("an empty marker of a miss, which may stand for a refusal, is not believed", "[symbols]") {
  std::atomic<bool> has_it = false;
  const LoopbackServer server([&](const std::string&) { return has_it ? http(200, pdb_specimen()) : http(404, ""); });
  Sandbox box;
  box.write("in/t.etl", etl_specimen());
  CHECK_THAT(box.run(convert_with(server.url())).out, has("app!?"));
  has_it = true;
  CHECK_THAT(box.run(convert_with(server.url())).out, has("app!?"));
  box.run("for marker in mine/app.pdb/*/missing-*; do : >$marker; done");
  CHECK(box.run(convert_with(server.url())).out == named);
  CHECK(list_folder(box.path("mine/app.pdb/" + key)) == std::vector<std::string>{"app.pdb"});
}

TEST_CASE("the user's curlrc applies, and cannot garble the answer", "[symbols]") {
  const LoopbackServer server([](const std::string& request) {
    if (!contains(request, "X-Token: open")) return http(401, "who?");
    return contains(request, to_lower(key)) ? http(200, pdb_specimen()) : http(404, "no");
  });
  for (const std::string habits : {"", "fail\nverbose\ninclude\ndump-header = -\nwrite-out = \"%{url}\"\n",
                                   "remote-name-all\noutput-dir = downloads\ncreate-dirs\nretry = 3\n"}) {
    CAPTURE(habits);
    Sandbox box;
    box.write("in/t.etl", etl_specimen());
    const std::string line = "export CURL_HOME=$PWD/in; " + convert_with(server.url());
    box.write("in/.curlrc", habits);
    CHECK_THAT(box.run(line).err, has("HTTP status 401"));
    box.write("in/.curlrc", habits + "header = \"X-Token: open\"\n");
    CHECK(box.run(line).out == named);
    CHECK(box.names() == std::vector<std::string>{"in", "mine"});
  }
}

TEST_CASE("a password reaches the server, and neither curl's arguments nor a message", "[symbols]") {
  const LoopbackServer server([](const std::string& request) {
    return contains(request, "Authorization: Basic bWU6c2VzYW1l") ? http(200, pdb_specimen()) : http(401, "");
  });
  Sandbox box;
  box.write("in/t.etl", etl_specimen());
  write_program(box, "curl", R"(echo "$@" >>arguments; PATH=${PATH#*:}; exec curl "$@")");
  const auto run_as = [&](const std::string& login) {
    return box.run("PATH=$PWD/bin:$PATH; " + convert_with(replace_all(server.url(), "//", "//" + login + "@")));
  };
  CHECK_THAT(run_as("me:barley").err, has("HTTP status 401") && !has("barley"));
  CHECK(run_as("me:sesame").out == named);
  CHECK_THAT(box.read("arguments"), has("--location") && !has("sesame") && !has("barley"));
}

TEST_CASE("a signal during a download ends curl and leaves no file", "[symbols]") {
  const LoopbackServer silent("");
  Sandbox box;
  box.write("in/t.etl", etl_specimen());
  write_program(box, "curl", R"(echo $$ >in/pid; PATH=${PATH#*:}; exec curl "$@")");
  const Ran ran = box.run(R"(PATH=$PWD/bin:$PATH; "$T2S" in/t.etl -o out --symbols 'srv*mine*)" + silent.url() +
                          R"sh(' & until [ -s in/pid ] || ! kill -0 $!; do sleep 0.02; done; kill $!; wait $!; echo $?
        kill -0 "$(cat in/pid)" || echo gone; find . -type f | sort)sh");
  CHECK(ran.out == "143\ngone\n./bin/curl\n./in/pid\n./in/t.etl\n");
}

}  // namespace t2s::test
