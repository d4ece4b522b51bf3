#include "driver/inspect/listing_tracer.h"

#include <algorithm>

#include "loops/text.h"
#include "loops/traverse.h"
#include "support/hash.h"

namespace hone {
namespace {

enum class TagKind : uint8_t { Stage, Stores, Buffer, Prefetch, Loop, Step, LoweredStore, Statement };

OriginTag tagOf(TagKind kind, uint64_t number) {
  return hashCombine(hashCombine(1, static_cast<uint64_t>(kind)), number);
}

OriginTag tagOf(TagKind kind, std::string_view name) { return tagOf(kind, hashText(name)); }

void add(OriginTags& tags, const OriginTags& more) {
  for (OriginTag tag : more) {
    if (std::ranges::find(tags, tag) == tags.end()) {
      tags.push_back(tag);
    }
  }
}

// Lowering names a loop "STAGE.LOOP" and an accumulator "STAGE.local".
std::string ownerOf(const std::string& name) { return name.substr(0, name.find('.')); }

OriginTag loopTag(const std::string& stage, const std::string& loop) {
  return tagOf(TagKind::Loop, stage + "." + loop);
}

}  // namespace

ScheduleTracer::ScheduleTracer(const Kernel& kernel) : state_(kernel) {
  for (const Parameter& parameter : kernel.parameters) {
    sources_[parameter.name] = {sourceTag(parameter.name)};
  }
  for (const Stage& stage : kernel.stages) {
    sources_[stage.name] = {sourceTag(stage.name)};
  }
}

// Returns the stages that a step on `subject` made or changed.
std::vector<std::string> ScheduleTracer::followRewrite(const Kernel& before, const std::string& subject) {
  const OriginTags inherited = sources_.at(subject);
  std::vector<std::string> touched;
  for (const Stage& stage : state_.kernel().stages) {
    const Stage* old = before.findStage(stage.name);
    if (old == nullptr || old->body != stage.body) {
      add(sources_[stage.name], inherited);
      touched.push_back(stage.name);
    }
  }
  return touched;
}

LineOrigin ScheduleTracer::apply(const Step& step) {
  const Kernel before = state_.kernel();
  const Touched touched = state_.apply(step);
  LineOrigin origin{.subject = {tagOf(TagKind::Step, steps_++)}};
  for (const std::string& loop : touched.loops) {
    add(origin.subject, {loopTag(touched.subject, loop)});
  }
  for (const std::string& buffer : touched.buffers) {
    origin.subject.push_back(tagOf(TagKind::Buffer, buffer));
    // Readers only change their indices, so they do not come to stand for what was copied.
    if (!touched.copied.empty()) {
      sources_[buffer] = {sources_.at(touched.copied).front()};
    }
  }
  if (!touched.prefetched.empty()) {
    origin.subject.push_back(tagOf(TagKind::Prefetch, touched.prefetched));
  }
  if (touched.rewriting == Touched::Rewriting::Inlined) {
    followRewrite(before, touched.subject);
    origin.subject.push_back(sources_.at(touched.subject).front());
  } else if (touched.rewriting == Touched::Rewriting::Replaced) {
    for (const std::string& stage : followRewrite(before, touched.subject)) {
      origin.subject.push_back(tagOf(TagKind::Stage, stage));
    }
  }
  origin.partOf = {origin.subject.front(), sources_.at(ownerOf(touched.subject)).front()};
  origin.inside = origin.subject;
  if (touched.place) {
    add(origin.partOf, {loopTag(touched.place->stage, touched.place->loop)});
  }
  return origin;
}

struct LoopTracer::Walk {
  bool isLast = false;
  std::vector<LineOrigin> origins;
  OriginTags open;  // The loops around the statement that are still loops.
};

LoopTracer::LoopTracer(const ScheduleTracer& schedule, const LoopProgram& lowered, bool isFinished)
    : schedule_(schedule), isFinished_(isFinished) {
  std::vector<std::string> loops;
  labelled_ = lowered;
  labelled_.body = label(lowered.body, loops);
}

Stmt LoopTracer::label(const Stmt& statement, std::vector<std::string>& loops) {
  if (statement->kind == StmtKind::Store) {
    StmtNode store = *statement;
    store.label = static_cast<int>(stores_.size());
    stores_.push_back({originOfStore(store), loops});
    return std::make_shared<const StmtNode>(std::move(store));
  }
  std::ranges::transform(statement->ranges, std::back_inserter(loops), &LoopRange::variable);
  Stmt result = mapChildren(statement, [&](const Stmt& child) { return label(child, loops); });
  loops.resize(loops.size() - statement->ranges.size());
  return result;
}

LineOrigin LoopTracer::originOfStore(const StmtNode& store) const {
  // Stores cannot be told apart between the programs of two schedule steps, so a stage's go together there.
  const OriginTag stores = tagOf(TagKind::Stores, store.stage);
  const OriginTag subject = isFinished_ ? tagOf(TagKind::LoweredStore, store.label) : stores;
  const OriginTags& sources = schedule_.sourcesOf(store.stage);
  LineOrigin origin{.subject = {subject}};
  add(origin.partOf, {subject, stores, tagOf(TagKind::Stage, store.stage), tagOf(TagKind::Buffer, store.name),
                      sources.front()});
  // A store that only clears or copies an accumulator computes nothing of what was inlined.
  for (const Expr& load : loadsOf(store.value)) {
    if (ownerOf(load->name) != store.stage) {
      add(origin.partOf, sources);
      add(origin.partOf, {tagOf(TagKind::Buffer, load->name)});
      add(origin.inside, {schedule_.sourcesOf(ownerOf(load->name)).front()});
    }
  }
  return origin;
}

LineOrigin LoopTracer::originOfBuffer(const std::string& buffer) const {
  const OriginTag tag = tagOf(TagKind::Buffer, buffer);
  return {.subject = {tag}, .partOf = {tag, schedule_.sourcesOf(ownerOf(buffer)).front()}};
}

LineOrigin LoopTracer::originOfLoops(const std::vector<std::string>& variables) const {
  LineOrigin origin;
  for (const std::string& variable : variables) {
    if (const std::string stage = ownerOf(variable); schedule_.knows(stage)) {
      origin.subject.push_back(tagOf(TagKind::Loop, variable));
      add(origin.partOf,
          {origin.subject.back(), tagOf(TagKind::Stage, stage), schedule_.sourcesOf(stage).front()});
    }
  }
  return origin;
}

void LoopTracer::visit(const Stmt& statement, Walk& walk) const {
  const OriginTag own = tagOf(TagKind::Statement, walk.origins.size());
  const size_t depth = walk.open.size();
  LineOrigin origin;
  if (statement->kind == StmtKind::Store) {
    const LoweredStore& lowered = stores_.at(statement->label);
    origin = lowered.origin;
    // A loop that was unrolled or vectorised lives on in the statements that it became.
    for (const std::string& variable : lowered.loops) {
      if (const OriginTag loop = tagOf(TagKind::Loop, variable); std::ranges::count(walk.open, loop) == 0) {
        origin.partOf.push_back(loop);
      }
    }
  } else if (statement->kind == StmtKind::Allocate) {
    origin = originOfBuffer(statement->name);
  } else if (statement->kind == StmtKind::Prefetch) {
    origin.subject = origin.partOf = {tagOf(TagKind::Prefetch, statement->name)};
  } else {
    std::vector<std::string> variables{statement->name};
    std::ranges::transform(statement->ranges, std::back_inserter(variables), &LoopRange::variable);
    // Once tasks are numbered, a parallel statement's loops are the names that it defines first.
    if (statement->kind == StmtKind::Parallel) {
      for (Stmt let = statement->body[0]; let->kind == StmtKind::Let; let = let->body[0]) {
        variables.push_back(let->name);
      }
    }
    origin = originOfLoops(variables);
  }
  add(origin.inside, walk.open);
  if (!statement->ranges.empty()) {
    add(walk.open, origin.subject);
  }
  if (walk.isLast && (origin.subject.empty() || statement->kind == StmtKind::Store)) {
    origin.subject = {own};
    origin.partOf.push_back(own);
  }
  walk.origins.push_back(std::move(origin));
  for (const Stmt& child : statement->body) {
    visit(child, walk);
  }
  walk.open.resize(depth);
}

TracedText LoopTracer::trace(const LoopProgram& program, bool isLast) const {
  Walk walk{.isLast = isLast};
  visit(program.body, walk);
  NumberedText numbered = toNumberedText(program);
  for (size_t line = 0; line < program.buffers.size(); ++line) {
    numbered.statements[line] = static_cast<int>(walk.origins.size());
    walk.origins.push_back(originOfBuffer(program.buffers[line].name));
  }
  return {std::move(numbered.text), std::make_shared<const std::vector<LineOrigin>>(std::move(walk.origins)),
          std::move(numbered.statements)};
}

}  // namespace hone
