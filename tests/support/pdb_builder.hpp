// Builds a Windows PDB with lines and inlined calls. Offsets are in the image, whose code runs from 0x1000 to 0x9000.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace t2s::test {

class PdbBuilder {
 public:
  // Types and ids are numbered from 0x1000, each in the order in which they are added. `fields` precede the name.
  std::uint32_t type(std::uint16_t kind, const std::string& fields, const std::string& name);
  std::uint32_t id(std::uint16_t kind, const std::string& fields, const std::string& name);
  std::uint32_t function(const std::string& name, const std::string& in_namespace = {});
  std::uint32_t method(const std::string& name, std::uint32_t of_type);
  std::uint32_t structure(const std::string& name);

  // All of the following go into the module that was started last.
  PdbBuilder& module(const std::string& name);
  std::uint32_t file(const std::string& path);
  PdbBuilder& inlinee(std::uint32_t function, std::uint32_t file, std::uint32_t line);
  struct Row {
    std::uint32_t distance;  // from the start of the procedure
    std::uint32_t file;
    std::uint32_t line;
  };
  struct Site {
    int depth;  // 1 is directly in the procedure
    std::uint32_t function;
    std::vector<std::uint32_t> annotations;  // codes and operands alike
    bool is_counted = false;
  };
  PdbBuilder& procedure(const std::string& name, std::uint32_t offset, std::uint32_t size, const std::vector<Row>& rows,
                        const std::vector<Site>& sites = {});
  PdbBuilder& exports(std::uint32_t local_id, std::uint32_t id);
  PdbBuilder& imports(const std::string& from_module, const std::vector<std::uint32_t>& local_ids);
  PdbBuilder& subsection(std::uint32_t kind, const std::string& content);

  // The OMAP table of an image that was rearranged.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> to_original;

  // Its identity is some_guid with the age 26.
  [[nodiscard]] std::string finish() const;

 private:
  struct Module {
    std::string name;
    std::string symbols = std::string(4, '\0');
    std::string subsections{};
    std::string files{};
  };
  std::uint32_t add_string(const std::string& text);

  std::vector<Module> modules_;
  std::vector<std::string> types_;
  std::vector<std::string> ids_;
  std::string strings_ = std::string(1, '\0');
};

// `outer`, at 0x1000, is in C:\src\main.cpp from line 10, and calls geo::area at line 12. That is inlined from 0x1010
// to 0x1030, starts at line 100 of C:\src\geo.h, and at its line 102 has geo::Box::width inlined, from 0x1020 to
// 0x1028. `geo::area` is also a procedure of its own, at 0x1100. `imported`, at 0x1200, has it inlined from another
// module.
PdbBuilder pdb_with_lines_specimen();

}  // namespace t2s::test
