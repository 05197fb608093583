// Wine 8 refuses TCP's keep-alive option, which undici sets on each socket, and so fails `fetch` too.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
