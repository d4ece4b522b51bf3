#pragma once

#include <QList>
#include <QString>
#include <QTextLayout>

namespace hone {

enum class Language : uint8_t { Kernel, Schedule, Loops, LlvmIr, Assembly, OpenCl };
enum class TokenKind : uint8_t { Comment, Keyword, Type, Name, Number };

struct Token {
  int start = 0;
  int length = 0;
  TokenKind kind = TokenKind::Name;
};

// The parts of one line that get a colour, in order. In these languages no token spans lines.
QList<Token> tokenize(const QString& line, Language language);

// Their colours in the current theme.
QList<QTextLayout::FormatRange> colorsOf(const QString& line, Language language);

}  // namespace hone
