#include "intercept/scheduled/Remainder.h"

namespace racewindow::scheduled {
namespace {

bool passesDescriptors(msghdr &Message) {
  for (cmsghdr *Part = CMSG_FIRSTHDR(&Message); Part;
       Part = CMSG_NXTHDR(&Message, Part))
    if (Part->cmsg_level == SOL_SOCKET && Part->cmsg_type == SCM_RIGHTS)
      return true;
  return false;
}

} // namespace

std::span<iovec> Remainder::partsOfOriginal() {
  if (Form == Data::Vector)
    return {Original.argument<iovec *>(1), Original.argument<unsigned>(2)};
  if (Form == Data::Message) {
    const msghdr &Given = *Original.argument<msghdr *>(1);
    return {Given.msg_iov, Given.msg_iovlen};
  }
  OnlyPart = {Original.argument<void *>(1), Original.argument<size_t>(2)};
  return {&OnlyPart, 1};
}

Call Remainder::next() {
  Call Piece = Original;
  auto *Given = Original.argument<msghdr *>(1);
  if (!Moved) {
    // The kernel overwrites the size with what it used.
    if (Form == Data::Message && Receives && Given)
      ControlRoom = Given->msg_controllen;
    return Piece;
  }
  BegunPart = {pointerTo<void>(addressOf(Parts[0].iov_base) + Offset),
               Parts[0].iov_len - Offset};
  const std::span<iovec> Next = Offset ? std::span(&BegunPart, 1) : Parts;
  if (Form == Data::Buffer) {
    Piece.replaceArgument(1, BegunPart.iov_base);
    Piece.replaceArgument(2, BegunPart.iov_len);
  } else if (Form == Data::Vector) {
    Piece.replaceArgument(1, Next.data());
    Piece.replaceArgument(2, Next.size());
  } else {
    Message = *Given;
    Message.msg_iov = Next.data();
    Message.msg_iovlen = Next.size();
    Message.msg_controllen = ControlRoom;
    Piece.replaceArgument(1, &Message);
  }
  return Piece;
}

bool Remainder::advance(size_t Count) {
  const bool IsFirst = !Moved;
  Moved += Count;
  if (Form == Data::Otherwise || !Count)
    return false;
  if (IsFirst)
    Parts = partsOfOriginal();
  for (Offset += Count; !Parts.empty() && Offset >= Parts[0].iov_len;
       Parts = Parts.subspan(1))
    Offset -= Parts[0].iov_len;
  if (Form != Data::Message || !Receives)
    return !Parts.empty();
  msghdr &Given = *Original.argument<msghdr *>(1);
  if (!IsFirst) {
    Given.msg_controllen = Message.msg_controllen;
    Given.msg_flags |= Message.msg_flags;
  }
  // Descriptors end a receipt, even one that waits for all.
  return !Parts.empty() && !passesDescriptors(Given);
}

} // namespace racewindow::scheduled
