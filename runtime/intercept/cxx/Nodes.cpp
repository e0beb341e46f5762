// The parts of std::map, std::set and std::list that live in libstdc++.
#include "intercept/Call.h"

namespace racewindow {
namespace {

struct TreeNode {
  int Colour;
  TreeNode *Parent;
  TreeNode *Left;
  TreeNode *Right;
};

/// The header links to the root and to both ends, so every search and every
/// walk starts there. Any insertion or removal may change them.
void changeTree(Call &C, const TreeNode *Header) {
  C.write(&Header->Parent, sizeof(TreeNode) - offsetof(TreeNode, Parent));
}

void insertNode(Call &C, uint8_t OnLeft, TreeNode *, TreeNode *Parent,
                TreeNode *Header) {
  changeTree(C, Header);
  C.write(OnLeft ? &Parent->Left : &Parent->Right);
}

void eraseNode(Call &C, const TreeNode *, TreeNode *Header) {
  changeTree(C, Header);
}

void stepForward(Call &C, const TreeNode *From) { C.read(&From->Right); }
void stepBack(Call &C, const TreeNode *From) { C.read(&From->Left); }

struct ListNode {
  ListNode *Next;
  ListNode *Previous;
};

/// Claims the two links that meet just before \p Node.
void cutBefore(Call &C, const ListNode *Node) {
  C.write(&Node->Previous);
  C.write(&Node->Previous->Next);
}

void hook(Call &C, ListNode *Node, ListNode *Position) {
  C.write(Node);
  cutBefore(C, Position);
}

void unhook(Call &C, const ListNode *Node) {
  C.read(Node);
  C.write(&Node->Previous->Next);
  C.write(&Node->Next->Previous);
}

void transfer(Call &C, ListNode *Position, ListNode *First, ListNode *Last) {
  if (Position != Last)
    for (const ListNode *Node : {Position, First, Last})
      cutBefore(C, Node);
}

void reverse(Call &C, ListNode *Header) {
  const ListNode *Node = Header;
  do
    C.write(Node);
  while ((Node = Node->Next) != Header);
}

void swapLists(Call &C, ListNode *First, ListNode *Second) {
  for (const ListNode *Header : {First, Second}) {
    cutBefore(C, Header);
    cutBefore(C, Header->Next);
  }
}

} // namespace

#define RW_TREE(Name, Model) RW_VERSIONED(Name, GLIBCXX_3.4, Program, Model)
RW_TREE(_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_,
        insertNode)
RW_TREE(_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_, eraseNode)
RW_TREE(_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base, stepForward)
RW_TREE(_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base, stepForward)
RW_TREE(_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base, stepBack)
RW_TREE(_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base, stepBack)

#define RW_LIST(Name, Model) RW_VERSIONED(Name, GLIBCXX_3.4.15, Program, Model)
RW_LIST(_ZNSt8__detail15_List_node_base7_M_hookEPS0_, hook)
RW_LIST(_ZNSt8__detail15_List_node_base9_M_unhookEv, unhook)
RW_LIST(_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_, transfer)
RW_LIST(_ZNSt8__detail15_List_node_base10_M_reverseEv, reverse)
RW_LIST(_ZNSt8__detail15_List_node_base4swapERS0_S1_, swapLists)

} // namespace racewindow
