# frozen_string_literal: true

# The server for the gem's executable or for Ruby kernels. Its arguments are its name and its listening socket.

require "fcntl"
require "socket"

Encoding.default_external = Encoding::UTF_8
$LOAD_PATH.unshift(File.expand_path("../../src/ruby/lib", __dir__))
LIBRARIES = { "gem" => %w[rubylab/cli/executable rubylab/cli/services],
              "iruby" => %w[iruby iruby/application ffi-rzmq bundler rubylab] }.freeze
LIBRARIES.fetch(ARGV.shift).each { |library| require library }

# Each fork takes the place of the process that connected.
module RubyServer
  F_SETOWN = 8
  F_SETSIG = 10
  O_ASYNC = 0o20000

  def self.serve(listener)
    while IO.select([$stdin, listener]).first == [listener]
      connection, = listener.accept
      Process.detach(fork { listener.close || run(connection) })
      connection.close
    end
  end

  def self.run(connection)
    # The first to be registered runs last.
    at_exit do
      [$stdout, $stderr].each(&:flush)
      connection.write($!.is_a?(SystemExit) ? $!.status : 1) # rubocop:disable Style/SpecialGlobalVars
      exit!(0)
    end
    take_over(connection)
    load($PROGRAM_NAME = ARGV.shift)
  end

  def self.take_over(connection)
    message, _, _, rights = connection.recvmsg(1 << 20, scm_rights: true)
    folder, count, *words = message.split("\0").each { _1.force_encoding("UTF-8") }
    Dir.chdir(folder)
    ARGV.replace(words.shift(count.to_i))
    ENV.replace(words.to_h { |word| word.b.split("=", 2) })
    streams = rights.unix_rights
    link = streams[3]
    [$stdin, $stdout, $stderr].zip(streams) { |ours, theirs| ours.reopen(theirs) && theirs.close }
    $stderr.sync = true
    link&.autoclose = false
    ENV["RUBYLAB_LINK"] = link&.fileno&.to_s
    die_with(connection)
    connection.write(Process.pid)
  end

  def self.die_with(connection)
    connection.fcntl(F_SETOWN, Process.pid)
    connection.fcntl(F_SETSIG, Signal.list["KILL"])
    connection.fcntl(Fcntl::F_SETFL, O_ASYNC)
  end
end

# Objects that have survived three collections are old, and the forks' minor collections leave their pages alone.
4.times { GC.start }
RubyServer.serve(Socket.for_fd(Integer(ARGV.shift)))
