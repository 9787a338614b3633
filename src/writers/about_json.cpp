#include "about_json.hpp"

namespace t2s {
namespace {

void add_if_known(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

}  // namespace

Json about_json(const About& about) {
  Json json = Json::object();
  for (const InputFile& input : about.inputs) {
    Json& entry = json["inputs"].emplace_back(Json::object());
    add_if_known(entry, "name", input.name);
    add_if_known(entry, "format", input.format);
  }
  if (about.input_count > about.inputs.size()) json["input_count"] = about.input_count;
  if (about.repetitions > 0) json["runs"] = about.repetitions;
  if (about.failed_status != 0) json["failed_status"] = about.failed_status;
  add_if_known(json, "recorder", about.recorder);
  add_if_known(json, "runtime", about.runtime);
  add_if_known(json, "date", about.date);
  if (about.span > 0) json["span_ns"] = about.span;
  for (const AppliedOption& applied : about.options) {
    Json& entry = json["options"].emplace_back(Json::object());
    entry["option"] = applied.option;
    add_if_known(entry, "dropped", applied.dropped);
  }
  if (!about.damage.empty()) json["damage"] = about.damage;
  add_if_known(json, "title", about.title);
  if (!about.notes.empty()) json["notes"] = about.notes;
  return json;
}

}  // namespace t2s
