#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

class ScheduleState;

struct Attachment {
  std::string stage;
  std::string loop;

  bool operator==(const Attachment& other) const = default;
};

// What applying a step changed. Listings follow this from a schedule's lines to its loops.
struct Touched {
  enum class Rewriting : uint8_t { None, Inlined, Replaced };

  std::string subject;               // A stage, or a weight.
  std::vector<std::string> loops;    // The subject's, by their names both before and after.
  std::vector<std::string> buffers;  // Those whose place or layout it decided.
  std::optional<Attachment> place;   // A loop that it names, and leaves as it is.
  std::string copied;                // The tensor of which `buffers` are copies.
  std::string prefetched;
  // Unless it is None, each stage that the step added or changed now does some of the subject's work.
  Rewriting rewriting = Rewriting::None;
};

// What is true of every step with one verb.
struct StepKind {
  enum class Devices : uint8_t { Any, Cpu, Gpu };

  std::string_view verb;
  std::string_view usage;  // Its operands, as docs/schedules.md writes them.
  Devices devices = Devices::Any;
  bool takesUpdate = false;  // Whether it may act on an output's update.
};

// One line of a schedule, such as `split out x 28 6`. It holds one of the structs in steps/, each of which
// has its operands as fields, and:
//
//   static constexpr StepKind kKind;
//   static Typed read(OperandReader&);
//   Words operands() const;                // As `read` takes them.
//   Touched apply(ScheduleState&) const;   // Throws UserError with the reason.
class Step {
 public:
  template <typename Typed>
    requires requires { Typed::kKind; }
  Step(Typed typed)  // NOLINT(google-explicit-constructor)
      : verb_(Typed::kKind.verb), held_(std::make_shared<Holder<Typed>>(std::move(typed))) {}
  // Reads the words as a step of steps/list.cpp. Words that make none, such as a template's, are kept as they
  // are, and refused when they are applied.
  Step(std::string verb, const std::vector<std::string>& operands, int lineInText = 0);

  const std::string& verb() const { return verb_; }
  const StepKind& kind() const { return held_->kind(); }
  std::vector<std::string> operands() const { return held_->operands(); }
  // For ScheduleState::apply, which also checks and records the step.
  Touched applyTo(ScheduleState& state) const { return held_->apply(state); }

  template <typename... Typed>
  bool is() const {
    return ((&kind() == &Typed::kKind) || ...);
  }
  // Null if it is of another kind.
  template <typename Typed>
  const Typed* as() const {
    return is<Typed>() ? &static_cast<const Holder<Typed>&>(*held_).typed : nullptr;
  }

  bool operator==(const Step& other) const { return verb_ == other.verb_ && operands() == other.operands(); }

  int line = 0;  // In the text that it was read from; 0 if there was none.

 private:
  struct Held {
    virtual ~Held() = default;
    virtual const StepKind& kind() const = 0;
    virtual std::vector<std::string> operands() const = 0;
    virtual Touched apply(ScheduleState& state) const = 0;
  };

  template <typename Typed>
  struct Holder final : Held {
    explicit Holder(Typed step) : typed(std::move(step)) {}
    const StepKind& kind() const override { return Typed::kKind; }
    std::vector<std::string> operands() const override { return typed.operands(); }
    Touched apply(ScheduleState& state) const override { return typed.apply(state); }

    Typed typed;
  };

  std::string verb_;
  std::shared_ptr<const Held> held_;
};

std::string toText(const Step& step);

// Throws a LineError that quotes the step, or a plain UserError if the step has no line.
[[noreturn]] void refuse(const Step& step, std::string_view reason);

}  // namespace hone
