# frozen_string_literal: true

require_relative "../guard"
require_relative "mysql"
require_relative "postgres"
require_relative "sqlite"

module Rubylab
  module Worker
    module Guard
      # Guards each database driver from the moment at which its class is defined, and so before it can connect.
      # Active Record and Sequel connect through these same classes.
      module Stores
        # The store that each driver leads to, as `share:` names it.
        DRIVERS = { "PG::Connection" => "postgres", "Mysql2::Client" => "mysql", "Trilogy" => "mysql",
                    "SQLite3::Database" => "sqlite", "RedisClient" => "redis", "Redis::Client" => "redis",
                    "Dalli::Client" => "memcached", "Mongo::Client" => "mongodb", "Mysql::Protocol" => "mysql",
                    "PostgresPR::Connection" => "postgres" }.freeze #: Hash[String, String]
        # For drivers that we cannot make read-only, the method that first reaches the server.
        REACHING = { "RedisClient" => :connect, "Redis::Client" => :connect, "Dalli::Client" => :ring,
                     "Mongo::Client" => :initialize, "Mysql::Protocol" => :initialize,
                     "PostgresPR::Connection" => :initialize }.freeze #: Hash[String, Symbol]

        # Unlike a TracePoint, this hook leaves the JITs alone.
        module Definitions
          private

          #: (Class) -> void
          def inherited(subclass)
            Stores.guard(subclass)
            super # steep:ignore
          end
        end

        #: () -> void
        def self.install
          return if @installed

          @installed = true
          Object.singleton_class.__send__(:prepend, Definitions)
          DRIVERS.each_key { |name| guard(Object.const_get(name)) if defined_already?(name) }
        end

        #: (Class) -> void
        def self.guard(driver)
          name = name_of(driver)
          return unless DRIVERS.key?(name)

          case name
          when "PG::Connection" then Postgres.guard(driver)
          when "SQLite3::Database" then Sqlite.guard(driver)
          when "Mysql2::Client", "Trilogy" then Mysql.guard(driver)
          else Guard.intercept_coming(driver, [REACHING.fetch(name)], self, :reaching)
          end
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.reaching(client, _arguments)
          store = client.class.ancestors.map { |ancestor| DRIVERS[name_of(ancestor)] }.compact.first
          Guard.refuse(:store, store) if Guard.protects?(store)
          yield
        end

        # A class may have a `name` method of its own, which need not work yet.
        #: (Module) -> String
        def self.name_of(mod)
          Module.instance_method(:name).bind(mod).call.to_s
        end

        #: (String) -> bool
        def self.defined_already?(name)
          name.split("::").inject(Object) do |scope, part|
            return false if !scope.is_a?(Module) || !scope.const_defined?(part, false) || scope.autoload?(part.to_sym)

            scope.const_get(part, false)
          end.is_a?(Class)
        end
        private_class_method :name_of, :defined_already?
      end
    end
  end
end
