# frozen_string_literal: true

require_relative "../guard"
require_relative "statements"

module Rubylab
  module Worker
    module Guard
      # Makes each session of mysql2 and Trilogy read-only, and asks the server whether it is.
      module Mysql
        READ_ONLY = "SET SESSION TRANSACTION READ ONLY"
        # MariaDB before 11.1 has only the second.
        QUESTION = "SHOW SESSION VARIABLES WHERE Variable_name IN ('transaction_read_only', 'tx_read_only')"

        #: (Class) -> void
        def self.guard(driver)
          Guard.intercept_coming(driver, %i[initialize], self, :connecting)
          Guard.intercept_coming(driver, %i[initialize_ext], self, :preparing)
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.connecting(client, arguments)
          given = arguments.first.to_h.map { |name, value| [name.to_s, value] }.to_h
          return yield unless Guard.protects?("mysql", given["database"] || given["dbname"] || given["db"])

          Guard.refuse(:write, "mysql") if given["init_command"].to_s.b =~ Statements::UNLOCKING
          client.instance_variable_set(:@rubylab_store, "mysql")
          yield
          client.query(READ_ONLY)
          Guard.refuse(:store, "mysql") unless read_only?(client)
          Statements.watch(client, "mysql")
        end

        # mysql2 runs such commands in their order, so ours precedes the code's own. They run again when it reconnects.
        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.preparing(client, _arguments)
          outcome = yield
          client.__send__(:init_command=, READ_ONLY) if client.instance_variable_defined?(:@rubylab_store)
          outcome
        end

        #: (untyped) -> bool
        def self.read_only?(client)
          answer = client.query(QUESTION)
          # mysql2 leaves the answer waiting if the client was made with `async: true`.
          rows = (answer || client.async_result).to_a
          values = rows.map { |row| row.is_a?(Hash) ? row.values.last : row.last }
          values.any? && values.all? { |value| value == "ON" }
        end
        private_class_method :read_only?
      end
    end
  end
end
