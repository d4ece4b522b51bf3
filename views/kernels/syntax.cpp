#include "views/kernels/syntax.h"

#include <QRegularExpression>
#include <QStringList>
#include <array>

#include "views/common/theme.h"

namespace hone {
namespace {

constexpr const char* kNothing = "(?!)";
constexpr const char* kNumber = R"((?<![\w.])\$?-?(?:0x[0-9a-fA-F]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?)\b)";
constexpr const char* kElementType = R"(\b(?:[fiu]\d+(?:x\d+)?|bool)\b)";
constexpr const char* kCall = R"(\b\w+(?=\())";

// Patterns without capturing groups. Where two match at one place, the first wins.
struct Grammar {
  const char* comment = "#.*";
  const char* keyword = kNothing;
  const char* type = kNothing;
  const char* name = kNothing;
};

// Group n + 1 is the TokenKind with value n.
QRegularExpression compile(const Grammar& grammar) {
  const QStringList groups = {grammar.comment, grammar.keyword, grammar.type, grammar.name, kNumber};
  return QRegularExpression('(' + groups.join(")|(") + ')');
}

const QRegularExpression& patternOf(Language language) {
  static const std::array kPatterns = {
      compile({.keyword = R"(^(?:kernel|estimate|input|weight)\b|\bsum(?=\()|\b(?:max|min)(?=\(\w+:))",
               .type = kElementType,
               .name = kCall}),
      compile({.keyword = R"(^\s*\w+)", .name = R"(\?\w*)"}),
      compile(
          {.keyword =
               R"(\b(?:for|in|if|else|let|parallel|unrolled|vectorized|allocate|prefetch|launch|barrier|input|output)\b)",
           .type = kElementType,
           .name = kCall}),
      compile({.comment = ";.*",
               .keyword = R"((?<== )(?:tail )?[a-z]+\b|^\s*(?:tail call|call|store|br|ret|define|declare)\b)",
               .type = R"(\b(?:i\d+|float|double|ptr|void|label)\b)",
               .name = R"([%@][\w.]+|^[\w.]+:)"}),
      compile({.comment = R"((?:# |//).*)",
               .keyword = R"(^\s+[a-z][\w.]*)",
               .type = R"(^\s+\.\w+|^[\w.$]+:|\.L\w+)",
               .name = R"(%\w+|\b(?:[xyz]mm\d+|[re](?:[abcd]x|[sd]i|[sb]p|ip)|[rxwvq]\d+[dwb]?)\b)"}),
      compile({.comment = R"(/\*.*|#.*)",
               .keyword = R"(\b(?:for|if|else|const|restrict|__[a-z]+)\b)",
               .type = R"(\b(?:void|bool|float|u?(?:char|short|int|long))\d?\b)",
               .name = kCall}),
  };
  return kPatterns[static_cast<size_t>(language)];
}

}  // namespace

QList<Token> tokenize(const QString& line, Language language) {
  QList<Token> tokens;
  for (const QRegularExpressionMatch& match : patternOf(language).globalMatch(line)) {
    tokens.append({static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                   static_cast<TokenKind>(match.lastCapturedIndex() - 1)});
  }
  return tokens;
}

QList<QTextLayout::FormatRange> colorsOf(const QString& line, Language language) {
  const QColor colors[] = {theme().mutedText, theme().violet, theme().teal, theme().accent, theme().amber};
  QList<QTextLayout::FormatRange> ranges;
  for (const Token& token : tokenize(line, language)) {
    QTextCharFormat format;
    format.setForeground(colors[static_cast<size_t>(token.kind)]);
    ranges.append({token.start, token.length, format});
  }
  return ranges;
}

}  // namespace hone
