# frozen_string_literal: true

require "socket"

module Rubylab
  module Run
    module Meters
      module Load
        # A loopback port for one server. Until that server has bound it, the kernel may offer it again, to this
        # run or to another. So we hold the UDP port of the same number, which stops no TCP server and which every run
        # respects.
        class Port
          # @rbs @claim: Socket

          LISTENING = "0A"

          attr_reader :number #: Integer

          #: () -> Integer
          def self.offer
            socket = Addrinfo.tcp("127.0.0.1", 0).bind
            socket.local_address.ip_port
          ensure
            socket&.close
          end

          #: (?_Offers) -> void
          def initialize(offers = Port)
            @number = offers.offer
            @claim = claim
          rescue Errno::EADDRINUSE
            retry
          end

          #: () -> void
          def release = @claim.close

          # The sockets that listen on it, named as in /proc/PID/fd. Empty elsewhere than on Linux.
          #: () -> Array[String]
          def listeners
            rows = Dir.glob("/proc/net/tcp{,6}").flat_map { |path| File.readlines(path).map(&:split) }
            rows.select { |row| row[3] == LISTENING && row.fetch(1).end_with?(format(":%04X", number)) }
                .map { |row| "socket:[#{row[9]}]" }
          end

          private

          # Not Addrinfo#bind, which sets SO_REUSEADDR and would let a second claim through.
          #: () -> Socket
          def claim
            socket = Socket.new(:INET, :DGRAM)
            socket.bind(Addrinfo.udp("127.0.0.1", number))
            socket
          rescue SystemCallError
            socket&.close
            raise
          end
        end
      end
    end
  end
end
