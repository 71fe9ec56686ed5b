namespace sycl {

class event {
 public:
  event();

  std::vector<event> get_wait_list()

  void wait();

  static void wait(const std::vector<event>& eventList);
};

} // namespace sycl
