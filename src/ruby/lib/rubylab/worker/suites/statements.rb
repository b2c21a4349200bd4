# frozen_string_literal: true

require_relative "../guard"
require_relative "../observing/queries"

module Rubylab
  module Worker
    module Suites
      # Counts the SQL that a test sends, through Active Record or else straight through a driver, as Sequel does.
      class Statements
        # @rbs @listing: Queries?
        # @rbs @watched: Array[String]

        DRIVERS = { "SQLite3::Database" => %i[prepare execute_batch2], "Mysql2::Client" => %i[query],
                    "PG::Connection" => %i[exec exec_params exec_prepared async_exec query],
                    "Trilogy" => %i[query] }.freeze #: Hash[String, Array[Symbol]]
        ACTIVE_RECORD = "ActiveRecord"
        # Every test of Rails is wrapped in these.
        TRANSACTION = /\A\s*(BEGIN|COMMIT|ROLLBACK|SAVEPOINT|RELEASE)\b/i.freeze #: Regexp

        class << self
          # The one of this process.
          attr_accessor :current
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.sending(_connection, arguments)
          current&.from_driver(arguments.first)
          yield
        end

        attr_reader :count #: Integer

        #: () -> void
        def initialize
          @count = 0
          @listing = nil
          @watched = []
          Statements.current = self
        end

        # Before each run, since an earlier test may have loaded a library.
        #: () -> void
        def watch
          return if @watched.include?(ACTIVE_RECORD)
          return subscribe if loaded?(ACTIVE_RECORD) && loaded?("ActiveSupport")

          (DRIVERS.keys - @watched).select { |name| loaded?(name) }.each do |name|
            @watched << name
            Guard.intercept(Object.const_get(name), DRIVERS.fetch(name), Statements, :sending)
          end
        end

        #: () { () -> void } -> Array[query]
        def list
          queries = @listing = Queries.new
          yield
          queries.rows
        ensure
          @listing = nil
        end

        #: (untyped) -> void
        def from_driver(sql)
          add(sql) unless @watched.include?(ACTIVE_RECORD)
        end

        private

        #: (String) -> bool
        def loaded?(name)
          !Object.autoload?(name.split("::").fetch(0)) && Object.const_defined?(name)
        end

        #: () -> void
        def subscribe
          @watched << ACTIVE_RECORD
          Object.const_get(:ActiveSupport)::Notifications.subscribe("sql.active_record") do |*, payload|
            add(payload[:sql]) if Queries.sent?(payload)
          end
        end

        #: (untyped) -> void
        def add(sql)
          return if TRANSACTION =~ sql.to_s.byteslice(0, 20).to_s.b

          @count += 1
          @listing&.add(sql)
        end
      end
    end
  end
end
