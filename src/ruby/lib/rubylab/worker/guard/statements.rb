# frozen_string_literal: true

require_relative "../guard"

module Rubylab
  module Worker
    module Guard
      # In a pilot, looks at each statement on a read-only connection. One that would make it writable again is
      # refused. So is a write that the server has turned down, or code that rescues the error would be timed failing.
      module Statements
        UNLOCKING = /\b(TRANSACTION|BEGIN)\b[^;]*\bREAD\s+WRITE\b|
                     (transaction|tx)_read_only['"`]?\s*(:?=|,|\sTO\s)(?!\s*['"]?(on|true|1)\b)/inx.freeze #: Regexp
        TURNED_DOWN = /READ.ONLY transaction/in.freeze #: Regexp
        SENDING = %i[exec query async_exec async_query sync_exec exec_params async_exec_params sync_exec_params prepare
                     exec_prepared async_exec_prepared send_query send_query_params get_last_result].freeze #: Array[Symbol]

        # Only now, since a driver makes aliases of these methods while it loads.
        #: (untyped, String) -> void
        def self.watch(connection, store)
          return unless Guard.settings&.fetch(:record)

          connection.instance_variable_set(:@rubylab_store, store)
          Guard.intercept(connection.singleton_class, SENDING, self, :sending)
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.sending(connection, arguments)
          store = connection.instance_variable_get(:@rubylab_store)
          Guard.refuse(:write, store) if arguments.grep(String).any? { |text| text.b =~ UNLOCKING }
          yield
        rescue StandardError => e
          Guard.note(:refused, "write", store) if e.message.b =~ TURNED_DOWN
          raise
        end
      end
    end
  end
end
