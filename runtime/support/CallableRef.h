#ifndef RACEWINDOW_SUPPORT_CALLABLEREF_H
#define RACEWINDOW_SUPPORT_CALLABLEREF_H

namespace racewindow {

/// A reference to a callable that outlives it.
template <typename... Parameters> struct CallableRef {
  template <typename Callable>
  CallableRef(const Callable &Target)
      : Function([](const void *Erased, Parameters... Values) {
          (*static_cast<const Callable *>(Erased))(Values...);
        }),
        Context(&Target) {}

  void operator()(Parameters... Values) const { Function(Context, Values...); }

  void (*Function)(const void *Context, Parameters...);
  const void *Context;
};

} // namespace racewindow

#endif
