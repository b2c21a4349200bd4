# frozen_string_literal: true

require_relative "../guard"
require_relative "statements"

module Rubylab
  module Worker
    module Guard
      # Starts each session of the pg gem read-only, and asks the server whether it is.
      #
      # It is an option at start-up and no SET, so that it outlasts DISCARD ALL and never lingers in a pooler.
      module Postgres
        READ_ONLY = "-c default_transaction_read_only=on"

        #: (Class) -> void
        def self.guard(driver)
          # Every way to connect passes its arguments through this method.
          Guard.intercept_coming(driver.singleton_class, %i[parse_connect_args], self, :parsing)
          # The second is where pg connected before its version 1.3.
          Guard.intercept_coming(driver, %i[async_connect_or_reset initialize], self, :connecting)
        end

        # Options that the code gives would take the place of PGOPTIONS, so ours go after them.
        #: (untyped, Array[untyped]) { () -> String } -> String
        def self.parsing(driver, _arguments)
          text = yield
          return text unless driver.respond_to?(:conninfo_parse)

          given = driver.conninfo_parse(text).map { |setting| setting.values_at(:keyword, :val) }.to_h
          return text unless Guard.protects?("postgres", given["dbname"])

          options = (given["options"] || ENV.fetch("PGOPTIONS", "")).chomp(READ_ONLY).strip
          "#{text} options=#{driver.quote_connstr("#{options} #{READ_ONLY}")}"
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.connecting(connection, _arguments)
          outcome = yield
          return outcome unless Guard.protects?("postgres", connection.db)

          writable = connection.exec("SHOW transaction_read_only").getvalue(0, 0) != "on"
          Guard.refuse(:store, "postgres") if writable
          Statements.watch(connection, "postgres")
          outcome
        end
      end
    end
  end
end
