#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "tests/cuda_stand_in/ptx.h"

namespace ptx {
namespace {

using Words = std::vector<std::string>;

Words split(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char c) { return separators.find(c) != std::string_view::npos; }, ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

int positionIn(const Words& names, const std::string& word) {
  const auto found = std::ranges::find(names, word);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

void decode(const std::string& mnemonic, Instruction& instruction) {
  static const Words kOpcodes = split(
      "abs add and bar bfe bfi bra cvt cvta div fma ld mad max min mov mul neg not or prmt rcp rem ret selp "
      "setp shl "
      "shr sqrt st sub xor",
      "");
  static const Words kModifiers = split(
      "- lo hi wide rn rni rzi rmi rpi eq ne lt le gt ge equ neu ltu leu gtu geu num nan param global shared "
      "local",
      "");
  static const Words kWithoutEffect = split("nc to uni sync v2 v4", "");
  const Words parts = split(mnemonic, ".");
  bool isKnown = positionIn(kOpcodes, parts[0]) >= 0;
  instruction.opcode = static_cast<Opcode>(std::max(positionIn(kOpcodes, parts[0]), 0));
  bool hasType = false;
  for (const std::string& part : std::span(parts).subspan(1)) {
    if (const int modifier = positionIn(kModifiers, part); modifier >= 0) {
      instruction.modifier = static_cast<Modifier>(modifier);
    } else if (part == "pred" || (std::string_view("busf").find(part[0]) != std::string_view::npos &&
                                  std::isdigit(part[1]) != 0)) {
      instruction.sourceType = {part[0], part == "pred" ? 1 : std::stoi(part.substr(1))};
      instruction.type = std::exchange(hasType, true) ? instruction.type : instruction.sourceType;
      isKnown &= part[0] != 'f' || part == "f32";
    } else {
      isKnown &= positionIn(kWithoutEffect, part) >= 0;
    }
  }
  if (!isKnown) {
    throw std::runtime_error("the stand-in does not know " + mnemonic);
  }
}

class Parser {
 public:
  std::map<std::string, Function> functions;

  void read(std::string line) {
    line = line.substr(0, line.find("//"));
    const Words words = split(line, ",;[]{}()");
    if (words.empty()) {
      return;
    }
    if (words[0] == ".visible") {
      finish();
      function_ = &functions[words.at(2)];
    } else if (words[0] == ".param") {
      constants_[words.back()] = sizeof(uint64_t) * function_->parameters++;
    } else if (words[0] == ".maxntid") {
      function_->maxThreads = std::stoi(words.at(1));
    } else if (words[0] == ".shared" || words[0] == ".local") {
      (words[0] == ".shared" ? function_->sharedBytes : function_->localBytes) = std::stoul(words.back());
      constants_[words.at(4)] = 0;
    } else if (words[0].ends_with(':')) {
      labels_[words[0].substr(0, words[0].size() - 1)] = function_->code.size();
    } else if (words[0][0] != '.') {
      addInstruction(line, words);
    }
  }

  void finish() {
    for (const auto& [position, label] : branches_) {
      function_->code[position].offset = static_cast<int64_t>(labels_.at(label));
    }
    branches_.clear();
    registers_ = {{"%tid.x", kThreadRegister}, {"%ctaid.x", kBlockRegister}};
  }

 private:
  int registerFor(const std::string& word) {
    const auto [entry, isNew] = registers_.try_emplace(word, static_cast<int>(function_->registers.size()));
    if (isNew) {
      constexpr uint64_t kUnwritten = 0x7fc0dead7fc0dead;
      function_->registers.push_back(constants_.contains(word) ? constants_.at(word)
                                     : word.starts_with("0f")  ? std::stoull(word.substr(2), nullptr, 16)
                                     : word[0] == '%' || std::isalpha(word[0]) != 0
                                         ? kUnwritten
                                         : std::stoull(word, nullptr, 0));
    }
    return entry->second;
  }

  void addInstruction(const std::string& line, Words words) {
    Instruction instruction;
    if (words[0][0] == '@') {
      instruction.guardIsNegated = words[0][1] == '!';
      instruction.guard = registerFor(words[0].substr(instruction.guardIsNegated ? 2 : 1));
      words.erase(words.begin());
    }
    decode(words[0], instruction);
    if (const size_t brace = line.rfind('{');
        brace != std::string::npos && line.find('}', brace) != std::string::npos) {
      const std::string inside = line.substr(brace + 1, line.find('}', brace) - brace - 1);
      instruction.lanes = static_cast<int>(split(inside, ",").size());
      instruction.packs = line.find(',') < brace;
    }
    for (const std::string& word : std::span(words).subspan(1)) {
      if (instruction.opcode == Opcode::Bra) {
        branches_[function_->code.size()] = word;
        continue;
      }
      const size_t plus = word.find('+');
      instruction.offset += plus == std::string::npos ? 0 : std::stoll(word.substr(plus + 1));
      instruction.operands.push_back(registerFor(word.substr(0, plus)));
    }
    function_->code.push_back(std::move(instruction));
  }

  Function* function_ = nullptr;
  std::map<std::string, int> registers_;
  std::map<std::string, uint64_t>
      constants_;  // The addresses of parameters and arrays, each in its own space.
  std::map<std::string, size_t> labels_;
  std::map<size_t, std::string> branches_;
};

}  // namespace

std::map<std::string, Function> parse(const std::string& text) {
  Parser parser;
  std::string unfolded = text;
  // A scope may hold several statements on one line.
  for (size_t at = 0; (at = unfolded.find("; ", at)) != std::string::npos; ++at) {
    unfolded[at + 1] = '\n';
  }
  std::istringstream lines(unfolded);
  for (std::string line; std::getline(lines, line);) {
    parser.read(line);
  }
  parser.finish();
  return std::move(parser.functions);
}

}  // namespace ptx
