# frozen_string_literal: true

module Rubylab
  module Worker
    # Counts the SQL that Active Record sends, by its shape and by the line that asked for it.
    class Queries
      # @rbs @counts: Hash[[String, String, Integer], Integer]
      # @rbs @on: bool

      # Values are taken out: they differ between the queries of an N+1, and may be private.
      VALUE = /'(?:[^']|'')*'|\$\d+|\b\d+(\.\d+)?\b/.freeze #: Regexp
      LIST = /\?(, ?\?)+/.freeze #: Regexp
      COMMENT = %r{\s*/\*.*?\*/}m.freeze #: Regexp
      LIBRARY = %r{/gems/|/lib/ruby/|\A<internal:|/rubylab/worker/}.freeze #: Regexp
      NOT_SENT = %w[SCHEMA CACHE].freeze #: Array[String]

      #: () -> void
      def initialize
        @counts = Hash.new(0)
        @on = false
      end

      #: () -> void
      def resume
        @on = true
      end

      #: () -> void
      def pause
        @on = false
      end

      # The block makes the calls. Nil without Active Record.
      #: () { () -> void } -> Array[query]?
      def count
        return unless Object.const_defined?(:ActiveRecord) && Object.const_defined?(:ActiveSupport)

        notifications = Object.const_get(:ActiveSupport)::Notifications
        subscriber = notifications.subscribe("sql.active_record") do |*, payload|
          add(payload[:sql]) if @on && Queries.sent?(payload)
        end
        yield
        notifications.unsubscribe(subscriber)
        rows
      end

      # Whether a notification of Active Record is about a statement that went to the database.
      #: (Hash[Symbol, untyped]) -> bool
      def self.sent?(payload)
        !payload[:cached] && !NOT_SENT.include?(payload[:name])
      end

      # To be called from within the code that sends it.
      #: (untyped) -> void
      def add(statement)
        sql = statement.to_s.scrub.gsub(VALUE, "?").gsub(COMMENT, "").gsub(LIST, "?, ...").split.join(" ")
        asker = caller_locations.to_a.find { |frame| frame.path !~ LIBRARY }
        @counts[asker ? [sql, asker.path.to_s, asker.lineno] : [sql, "", 0]] += 1
      end

      #: () -> Array[query]
      def rows
        @counts.map { |(sql, file, line), count| { sql: sql, file: file, line: line, count: count } }
      end
    end
  end
end
