/* Linux maps code 64 kB at a time, so a program that never plans would still hold the planner's pages, which lie
   between its own. This moves them aside. With v0 names, a generic function's name holds the types that it is for. */
SECTIONS {
  /* The compiler keeps one of several equal functions, under any of their names, so the small generic ones stay near. */
  .text.shared : {
    *(.text.*drop_in_place* .text.*raw_vec* .text.*btree4node* .text.*6borrow* .text.*insert_tail*)
    *(.text.*7Display* .text.*9write_str* .text.*begin_short_backtrace*)
  }
  .text.tools : {
    *(.text.*ferrule_cli* .text.*planner* .text.*embedded* .text.*ferrule_passphrase* .text.*ferrule_declarations*)
    *(.text.*clap* .text.*yaml* .text.*serde* .text.*encoding_rs* .text.*aes* .text.*oxc_* .text.*5slice4sort*)
    *(.text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*miniz_oxide* .text.*backtrace*)
  }
} INSERT AFTER .text;
